"""For launch_testing: start the launch file JOB, send the goal with the ros2 command, and end."""

import os
import signal
import subprocess
import sys
import time
import unittest
from importlib.util import find_spec
from pathlib import Path

import launch_testing
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch_testing.actions import ReadyToTest

JOB = os.environ["JOB"]
ARGUMENTS, GOAL = {
    "grasp_and_drop": (
        {
            "objects": "1",
            "seed": "1001",
            "planner": "moveit" if find_spec("moveit") else "embedded",
        },
        ["grasp_and_drop", "GraspAndDrop"],
    ),
    "mimicplay": ({"seed": "500"}, ["follow_prompt", "FollowPrompt"]),
}[JOB]
ROS2 = [sys.executable, "-c", "import sys, ros2cli.cli; sys.exit(ros2cli.cli.main())"]


def generate_test_description():
    file = Path(__file__).parents[2] / "launch" / f"{JOB}.launch.py"
    job = IncludeLaunchDescription(str(file), launch_arguments=ARGUMENTS.items())
    return LaunchDescription([job, ReadyToTest()])


class TestRunning(unittest.TestCase):
    def test_a_goal_succeeds(self, proc_info):
        proc_info.assertWaitForStartup("simulator", timeout=60)
        environment = next(iter(proc_info.processes())).process_details["env"]
        assert environment["ROS_DOMAIN_ID"] != os.environ.get("ROS_DOMAIN_ID")
        [commander] = [p for p in proc_info.processes() if p.name.startswith("arm_commander")]
        os.kill(commander.process_details["pid"], signal.SIGKILL)  # The launch must replace it.
        goal = [f"/pickplay/{GOAL[0]}", f"robot_interfaces/action/{GOAL[1]}", "{}"]
        command, deadline = [*ROS2, "action", "send_goal", *goal], time.monotonic() + 120
        while True:  # The other nodes may still be starting.
            said = subprocess.check_output(command, env=environment, text=True, timeout=300)
            if "nothing serves" not in said or time.monotonic() > deadline:
                break
        assert "SUCCEEDED" in said, said


@launch_testing.post_shutdown_test()
class TestAfterwards(unittest.TestCase):
    def test_every_node_ended_cleanly(self, proc_info):
        codes = sorted(event.returncode for event in proc_info)
        assert codes == [-signal.SIGKILL] + [0] * (len(codes) - 1), codes
