import os
from contextlib import contextmanager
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


@pytest.fixture(scope="session")
def desk_cell():
    from robot_core.cell import DESK_CELL, load_cell

    return load_cell(DESK_CELL)


@pytest.fixture(scope="session")
def demos(desk_cell, tmp_path_factory):
    """A folder with two demonstrations from the scripted operator."""
    from robot_bringup.desk_data import Shoot, record_demo

    shoot = Shoot(desk_cell, tmp_path_factory.mktemp("demos"), seed=500)
    for task in ("stow", "sort"):
        record_demo(shoot, task, 0, perturbed=False)
    return shoot.folder


@pytest.fixture(scope="session")
def running():
    """Starts nodes as processes in a private domain, with a node of the test's own beside them."""
    from robot_bringup.processes import NodeProcesses, private_domain
    from robot_bringup.ros.operator import client_node

    @contextmanager
    def start(nodes):
        with private_domain(), NodeProcesses(nodes) as processes, client_node("test") as node:
            yield node, processes

    return start
