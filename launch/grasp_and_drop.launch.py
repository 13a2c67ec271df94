"""Grasp and drop. Nothing moves until a goal comes on /pickplay/grasp_and_drop."""

from launch import LaunchDescription

from robot_bringup import deployment
from robot_bringup.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(deployment.GraspAndDrop)
