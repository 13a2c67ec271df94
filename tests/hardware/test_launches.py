import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    not find_spec("launch_testing"),
    reason="the ROS wheels have no launch; tests/graph runs the same nodes through pickplay",
)


@pytest.mark.parametrize("job", ["grasp_and_drop", "mimicplay"])
def test_the_launch_serves_a_goal_and_ends_cleanly(job):
    script = Path(__file__).with_name("under_launch_testing.py")
    command = [sys.executable, "-P", "-m", "launch_testing.launch_test", script]
    run = subprocess.run(command, env=os.environ | {"JOB": job}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert (run.stdout + run.stderr).count("Ran 1 test") == 2


def test_the_replay_launch_ends_with_the_replays_verdict(tmp_path):
    ros2 = [sys.executable, "-c", "import sys, ros2cli.cli; sys.exit(ros2cli.cli.main())"]
    root = Path(__file__).parents[2]
    launch = [*ros2, "launch", root / "launch/replay.launch.py"]
    good, bad = (
        subprocess.run([*launch, f"bag:={bag}"], capture_output=True, text=True)
        for bag in (root / "examples/three_picks", tmp_path)
    )
    assert (good.returncode, bad.returncode) == (0, 1), good.stdout + good.stderr
    assert "no regression" in good.stdout
    assert "is not a ROS 2 bag" in bad.stdout
