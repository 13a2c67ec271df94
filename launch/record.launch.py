"""The drivers and the arm's commander, for `pickplay record` and `pickplay teleop` to join."""

from launch import LaunchDescription

from robot_bringup import deployment
from robot_bringup.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(deployment.Record)
