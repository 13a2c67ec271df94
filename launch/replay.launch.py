"""Feed a bag through the nodes, with no robot. It fails if the results are worse."""

from launch import LaunchDescription

from robot_bringup import deployment
from robot_bringup.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(deployment.Replay)
