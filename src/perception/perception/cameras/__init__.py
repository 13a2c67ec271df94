"""Cameras and their recordings, without ROS."""
