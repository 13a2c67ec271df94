"""What each motion planner must do. Collisions are judged by the commander's own checker."""

from dataclasses import replace

import numpy as np
import pytest

from robot_core.motion import Held, Motion, Surroundings
from robot_core.poses import make_pose
from robot_core.robot_model import RobotModel
from robot_motion.checks import MotionChecker
from robot_motion.collision_world import CollisionWorld
from robot_motion.ros.planners import make_planner
from staging import PLANNERS

DOWN = np.diag([1.0, -1, -1])
UP = np.array([0, 0, 1.0])
EMPTY = Surroundings(np.eye(4))


@pytest.fixture(scope="module", params=PLANNERS)
def motions(request, cell):
    return make_planner(request.param, cell)


@pytest.fixture(scope="module")
def check(cell):
    return MotionChecker(cell).check


@pytest.fixture
def at(motions, cell):
    """A posture with the hand pointing down at a place."""
    home = np.array(cell.arm.home)
    return lambda *place: next(motions.solutions(make_pose(DOWN, place), home, EMPTY))


def points_in(low, high):
    sides = [np.arange(a, b, 0.005) for a, b in zip(low, high, strict=True)]
    return np.stack(np.meshgrid(*sides), -1).reshape(-1, 3).astype(np.float32)


def test_a_solution_puts_the_tool_centre_point_on_the_pose(motions, at):
    for place in ((0.5, 0, 0.1), (0.35, -0.4, 0.03), (0.65, 0.1, 0.3)):
        np.testing.assert_allclose(motions.tcp_pose(at(*place)), make_pose(DOWN, place), atol=2e-4)


def test_there_is_no_solution_out_of_reach_in_the_table_the_box_or_what_was_seen(motions, cell):
    wall = cell.box_panels[-1].center
    seen = replace(EMPTY, obstacles=points_in((0.47, -0.07, 0), (0.53, 0.07, 0.12)))
    for place, around in (
        ((1.3, 0, 0.1), EMPTY),
        ((0.5, 0, -0.02), EMPTY),
        (np.subtract(wall, 0.04 * UP), EMPTY),
        ((0.5, 0, 0.1), seen),
    ):
        assert not list(motions.solutions(make_pose(DOWN, place), np.array(cell.arm.home), around))


def test_a_line_is_straight_and_stops_short_of_the_table(motions, at, check):
    line = motions.line(at(0.5, -0.1, 0.2), -0.3 * UP, EMPTY)
    timed = motions.timed_line(line, 2.0)
    poses = np.array([motions.tcp_pose(q) for q in timed.at(np.linspace(0, timed.duration, 99))])
    assert abs(poses[:, :2, 3] - [0.5, -0.1]).max() < 5e-4
    assert abs(poses[:, :3, :3] - DOWN).max() < 2e-3
    assert 0.005 < poses[-1, 2, 3] < 0.025
    assert 2.0 <= timed.duration < 2.2
    check(Motion(timed, EMPTY))


def test_only_the_hand_may_touch_what_is_touchable(motions, at):
    start, lump = at(0.5, 0, 0.2), points_in((0.48, -0.06, 0), (0.52, 0.06, 0.1))
    blocked = motions.line(start, -0.15 * UP, replace(EMPTY, obstacles=lump))
    free = motions.line(start, -0.15 * UP, near := replace(EMPTY, touchable=lump))
    assert (len(blocked), len(free)) == (pytest.approx(9.5, abs=1), 16)
    assert not motions.has_margin(free[-1], near)
    at_the_wrist = replace(EMPTY, touchable=points_in((0.42, -0.08, 0.36), (0.58, 0.08, 0.4)))
    assert len(motions.line(start, -0.01 * UP, at_the_wrist)) == 1


def test_the_opening_of_the_fingers_counts(motions, at):
    start = at(0.5, 0, 0.15)
    beside = replace(EMPTY, obstacles=points_in((0.48, 0.045, 0), (0.52, 0.06, 0.1)))
    lengths = [
        len(motions.line(start, -0.07 * UP, replace(beside, opening=opening)))
        for opening in (0.08, 0.01)
    ]
    assert lengths[0] < lengths[1] == 8


@pytest.mark.parametrize("held", [None, Held(make_pose(position=0.1 * UP), np.full(3, 0.16))])
def test_a_path_goes_round_a_wall_with_what_it_holds(motions, at, check, cell, held):
    wall = points_in((0.35, -0.13, 0), (0.7, -0.11, 0.36))
    around = replace(EMPTY, obstacles=wall, held=held)
    start, goal = at(0.5, -0.35, 0.25), at(0.5, 0.1, 0.25)
    assert CollisionWorld(RobotModel(cell), around).collides((start + goal) / 2)
    timed = motions.timed_path(motions.path(start, goal, around))
    np.testing.assert_allclose(timed.positions[[0, -1]], [start, goal], atol=1e-9)
    assert not timed.velocities[[0, -1]].any()
    check(Motion(timed, around))


def test_a_held_object_keeps_its_margin_from_the_table(motions, at):
    low, long = at(0.5, 0, 0.15), Held(make_pose(position=0.07 * UP), np.array([0.04, 0.04, 0.15]))
    assert motions.has_margin(low, EMPTY)
    assert not motions.has_margin(low, replace(EMPTY, held=long))
    assert motions.path(at(0.5, 0, 0.4), low, replace(EMPTY, held=long)) is None


@pytest.mark.parametrize("step", [0.0, 1e-4, 0.02])
def test_a_motion_of_next_to_no_length_is_still_valid(motions, check, cell, step):
    home = np.array(cell.arm.home)
    check(Motion(motions.timed_path(motions.path(home, home + step, EMPTY)), EMPTY))
    check(Motion(motions.timed_line(home[None], 0.0), EMPTY))
