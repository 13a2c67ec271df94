<?xml version="1.0"?>
<package format="3">
  <name>perception</name>
  <version>0.1.0</version>
  <description>The table and its objects from depth images, a person's hand from two cameras, and calibration.</description>
  <maintainer email="maintainers@pickplay.invalid">Pickplay maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <exec_depend>robot_core</exec_depend>

  <export><build_type>ament_cmake</build_type></export>
</package>
