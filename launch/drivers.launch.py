"""Only the cameras and the arm's state, for calibrating. Nothing in it can move the arm."""

from launch import LaunchDescription

from robot_bringup import deployment
from robot_bringup.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(deployment.Drivers)
