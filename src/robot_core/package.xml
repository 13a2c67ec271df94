<?xml version="1.0"?>
<package format="3">
  <name>robot_core</name>
  <version>0.1.0</version>
  <description>Poses, the camera model, robot and cell profiles, errors, file formats and ROS conversions.</description>
  <maintainer email="maintainers@pickplay.invalid">Pickplay maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>robot_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>xacro</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>

  <export><build_type>ament_cmake</build_type></export>
</package>
