cmake_minimum_required(VERSION 3.20)
project(robot_bringup NONE)

find_package(ament_cmake REQUIRED)
ament_python_install_package(${PROJECT_NAME})
install(PROGRAMS scripts/pickplay DESTINATION bin)
install(DIRECTORY ../../launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
ament_package()
