import os
from pathlib import Path

from robot_core.process import tune_process

tune_process()
os.environ.setdefault("MUJOCO_GL", "egl")
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"

import pytest  # noqa: E402

# Optimisers load Triton, which crashes if a test's rendering has loaded Mesa's LLVM first.
import torch._dynamo  # noqa: E402, F401
from hypothesis import settings  # noqa: E402

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def outside_data():
    if "PICKPLAY_DATA" not in os.environ:
        pytest.skip("PICKPLAY_DATA does not name the folder of real frames and scanned objects")
    return Path(os.environ["PICKPLAY_DATA"])


@pytest.fixture(scope="session")
def cell():
    from robot_core.cell import load_cell

    return load_cell()


@pytest.fixture(scope="session")
def planner():
    from gdn_grasping.planner import GraspPlanner
    from gdn_grasping.weights import Weights

    return GraspPlanner(Weights.load())
