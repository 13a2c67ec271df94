cmake_minimum_required(VERSION 3.20)
project(gdn_grasping NONE)

find_package(ament_cmake REQUIRED)
ament_python_install_package(${PROJECT_NAME})
ament_package()
