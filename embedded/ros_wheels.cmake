# Include after project() to build against the ROS wheels. Their exported targets name Python
# include folders on the machine that built them, and CMake refuses folders that do not exist.
function(drop_missing_include_folders)
  get_directory_property(targets IMPORTED_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(folders MATCHES "^/opt/python/|;/opt/python/")
      list(FILTER folders EXCLUDE REGEX "^/opt/python/")
      set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL drop_missing_include_folders)

# Most of a generated file's time goes into the headers that they all share.
function(compile_type_support_together)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX
    "__rosidl_(generator_py|typesupport_(c|cpp|fastrtps_c|fastrtps_cpp|introspection_c))$")
  if(targets)
    set_target_properties(${targets} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()
cmake_language(DEFER CALL compile_type_support_together)
