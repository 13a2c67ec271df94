"""One new file adds an arm, a segmenter or a camera."""

import importlib
import sys

import numpy as np
import pytest

from perception.observe import observe
from perception.segmenters import segmenter_named
from robot_bringup.deployment import Drivers, GraspAndDrop
from robot_core.cell import DEFAULT_CELL, load_cell
from robot_core.errors import InputError
from robot_motion.roboplan_planner import RoboplanPlanner
from staging import bench_with, block, shoot


@pytest.fixture
def add(tmp_path, monkeypatch):
    before = set(sys.modules)

    def add_file(package, text):
        (tmp_path / "mine.py").write_text(text)
        module = importlib.import_module(package)
        monkeypatch.setattr(module, "__path__", [*module.__path__, str(tmp_path)])

    yield add_file
    for name in [name for name in set(sys.modules) - before if name.endswith(".mine")]:
        del sys.modules[name]


def test_an_arm(add, tmp_path):
    path = tmp_path / "cell.yaml"
    path.write_text(DEFAULT_CELL.read_text().replace("robot: fr3", "robot: mine"))
    with pytest.raises(InputError, match="robot must be one of fr3, panda, not mine"):
        load_cell(path)
    add(
        "robot_core.arms",
        "import dataclasses\nfrom robot_core.arms import fr3\n"
        "ARM = dataclasses.replace(fr3.ARM, prefix='left')",
    )
    cell = load_cell(path)
    assert cell.arm.joints[0] == "left_joint1"
    assert RoboplanPlanner(cell).tcp_pose(np.array(cell.arm.home))[2, 3] > 0.4


def test_a_segmenter(add):
    add(
        "perception.segmenters",
        "import numpy\nclass One:\n"
        "    def segment(self, frame, points, pose): return numpy.ones(len(points), int)\n"
        "def make(weights): return One()",
    )
    frame = shoot(bench_with(*[(block(0.04, 0.04, 0.04), 0.5, y, 0) for y in (-0.1, 0.1)]))
    assert [len(observe(frame, segmenter_named(n)).object_ids) for n in ("depth", "mine")] == [2, 1]
    nodes = {node.name: node for node in GraspAndDrop(segmenter="mine").deploy().nodes}
    assert nodes["perception"].parameters["segmenter"] == "mine"


def test_a_camera(add):
    launch = Drivers(hardware=True, cell=DEFAULT_CELL, camera="mine")
    with pytest.raises(InputError, match="camera must be one of kinect, not mine"):
        launch.deploy()
    add("perception.cameras.depth", "FRAME = 'eye'\ndef captures(device_id): yield from ()")
    [node] = launch.deploy().nodes
    assert node.parameters["driver"] == "mine"
