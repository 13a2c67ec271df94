"""Small scenes with known answers."""

import itertools
import json
import subprocess
import sys
import time
from dataclasses import replace
from importlib.util import find_spec

import mujoco
import numpy as np
import pytest
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from robot_core.camera import Camera
from robot_core.errors import RobotError
from robot_core.frames import Frame
from robot_core.poses import look_at, make_pose
from robot_sim import world
from robot_sim.depth_noise import DepthNoise
from robot_sim.floating_hand import FloatingHand
from robot_sim.layouts import Layout
from robot_sim.rendering import Eye
from robot_sim.shape import Shape
from robot_sim.simulated_cell import SimulatedCell

CAMERA = Camera.from_field_of_view(640, 480, np.radians(45))
CLEAN = DepthNoise(0.0003, 0, 0, 0, 0)
KINECT_LIKE = DepthNoise()

NEEDS_MOVEIT = pytest.mark.skipif(not find_spec("moveit"), reason="the ROS wheels have no MoveIt")
PLANNERS = "embedded", pytest.param("moveit", marks=NEEDS_MOVEIT)

seeds = st.integers(0, 2**32 - 1)
rigid_poses = seeds.map(
    lambda seed: make_pose(
        Rotation.random(rng=seed).as_matrix(), np.random.default_rng(seed).uniform(-1, 1, 3)
    )
)


def block(x, y, z):
    corners = np.array(list(itertools.product((0, x), (0, y), (0, z))))
    return Shape.from_parts("block", [corners])


def _arrange(model, data, placed):
    for i in range(len(placed)):
        data.joint(f"item{i}").qpos[:3] = [i, 0, world.PARKING_HEIGHT_M]
    for i, (shape, x, y, yaw) in enumerate(placed):
        world.put_down(model, data, i, shape, Rotation.from_euler("z", yaw), np.array([x, y, 0]))
    world.settle(model, data, list(range(len(placed))))


def bench_with(*placed):
    """Each argument is (shape, x, y, yaw)."""
    bench = FloatingHand([world.Item(entry[0]) for entry in placed], friction=0.8)
    _arrange(bench.model, bench.data, placed)
    return bench


def cell_with(cell, *placed):
    items = [world.Item(entry[0]) for entry in placed]
    sim = SimulatedCell(cell, items, Layout.APART, np.random.default_rng(0))
    _arrange(sim.model, sim.data, placed)
    mujoco.mj_forward(sim.model, sim.data)
    return sim


def shoot(bench, eye=(1.0, 0.1, 0.55), at=(0.5, 0, 0), noise=KINECT_LIKE, camera=CAMERA, roll=0.0):
    pose = look_at(eye, at) @ make_pose(Rotation.from_euler("z", roll).as_matrix())
    lens = Eye(bench.model, camera.width, camera.height)
    lens.aim(bench.data, camera, pose)
    frame = Frame(noise.apply(lens.depth(), np.random.default_rng(0)), camera, lens.color(), pose)
    lens.close()
    return frame


def without_pose(frame):
    return replace(frame, base_from_camera=None)


def pickplay(*arguments, **options):
    command = [sys.executable, "-m", "robot_bringup", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def eventually(attempt, period_s=0.1):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        try:
            if (result := attempt()) is not False and result is not np.False_:
                return result
        except RobotError:
            pass
        time.sleep(period_s)
    pytest.fail("it never happened")


def json_lines(finished):
    return [json.loads(line) for line in finished.stdout.splitlines()]


def board_postures(count, rng):
    """In which the simulator's camera sees the board on the hand."""
    facing = np.array([0, -0.1, 0, -2.2, 0, 2.65, 0.785])
    return facing + rng.uniform(-1, 1, (count, 7)) * [0.25, 0.15, 0.1, 0.15, 0.4, 0.3, 0.45]
