"""A task from one video. Nothing moves until a goal comes on /pickplay/follow_prompt."""

from launch import LaunchDescription

from robot_bringup import deployment
from robot_bringup.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(deployment.MimicPlay)
