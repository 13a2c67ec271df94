cmake_minimum_required(VERSION 3.20)
project(mimicplay_control NONE)

find_package(ament_cmake REQUIRED)
ament_python_install_package(${PROJECT_NAME})
ament_package()
