# The compiled part of the wheel: our interfaces, and the upstream types that the ROS wheels lack.
cmake_minimum_required(VERSION 3.20)
project(pickplay NONE)
include(ExternalProject)

find_package(Python3 3.12 EXACT REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python3_EXECUTABLE} -c
    "import ament_package, pathlib; print(pathlib.Path(ament_package.__file__).parents[4], end='')"
  OUTPUT_VARIABLE ros_prefix COMMAND_ERROR_IS_FATAL ANY)
set(stage ${PROJECT_BINARY_DIR}/stage)
set(with_ros ${CMAKE_COMMAND} -E env AMENT_PREFIX_PATH=${ros_prefix})

# Each interface package must be a CMake project of its own.
function(add_interfaces package source)
  ExternalProject_Add(${package}
    SOURCE_DIR ${source}
    CONFIGURE_COMMAND ${with_ros} ${CMAKE_COMMAND} <SOURCE_DIR> -Wno-dev -G ${CMAKE_GENERATOR}
      -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
      -DCMAKE_PREFIX_PATH=${ros_prefix}
      -DCMAKE_INSTALL_PREFIX=${stage}
      -DCMAKE_PROJECT_INCLUDE=${PROJECT_SOURCE_DIR}/ros_wheels.cmake
      -DPython3_EXECUTABLE=${Python3_EXECUTABLE}
      -DPYTHON_INSTALL_DIR=python
      -DBUILD_TESTING=OFF
      "-DCMAKE_C_FLAGS=-O1 -DNDEBUG" "-DCMAKE_CXX_FLAGS=-O1 -DNDEBUG"
    BUILD_COMMAND ${with_ros} ${CMAKE_COMMAND} --build .
    INSTALL_COMMAND ${CMAKE_COMMAND} --install . --strip)
  install(DIRECTORY ${stage}/python/${package} DESTINATION ${SKBUILD_PLATLIB_DIR}
    PATTERN __pycache__ EXCLUDE PATTERN *.c EXCLUDE)
endfunction()

add_interfaces(robot_interfaces ${PROJECT_SOURCE_DIR}/../src/robot_interfaces)
foreach(PACKAGE control_msgs controller_manager_msgs franka_msgs tf2_msgs)
  set(source ${PROJECT_BINARY_DIR}/${PACKAGE}-source)
  file(COPY upstream/${PACKAGE}/ DESTINATION ${source})
  configure_file(upstream/CMakeLists.txt.in ${source}/CMakeLists.txt @ONLY)
  configure_file(upstream/package.xml.in ${source}/package.xml @ONLY)
  add_interfaces(${PACKAGE} ${source})
endforeach()

# The ROS wheels put the environment's lib folder on the library path.
install(DIRECTORY ${stage}/lib DESTINATION ${SKBUILD_DATA_DIR})
# A bag holds the definitions of its messages.
install(DIRECTORY ${stage}/share DESTINATION ${SKBUILD_DATA_DIR} FILES_MATCHING PATTERN *.msg)
