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
