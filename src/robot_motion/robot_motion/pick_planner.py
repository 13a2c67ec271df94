"""Whole motions for grasp-and-drop, on any motion planner. Nothing moves until all are planned."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from robot_core.carried import is_carried
from robot_core.cell import Cell
from robot_core.errors import Code, RobotError
from robot_core.hand import APPROACH_M
from robot_core.motion import Held, Motion, PickPlan, Surroundings, Trajectory
from robot_core.poses import Array, transform
from robot_core.scene import Grasp, TableScene
from robot_motion import release
from robot_motion.checks import MotionChecker
from robot_motion.planner import MotionPlanner
from robot_motion.scenery import FINE_VOXEL_M

LIFT_M, MAX_STANDOFF_M = 0.5, 0.25
_APPROACH_SPEED_M_S, _LIFT_SPEED_M_S = 0.2, 0.5  # On average, at the arm's full speed.
_TOUCH_M = 0.015  # Points this near an object's box count as the object.
_COVER_M = 0.2  # Anything this near above an object covers it.
_HALF_TURN = np.diag([-1.0, -1, 1, 1])
_UP, _BASE = np.array([0, 0, 1.0]), np.eye(4)
_RELEASE_TRIES = 24


class PickPlanner:
    def __init__(
        self, cell: Cell, planner: MotionPlanner, checker: MotionChecker | None = None
    ) -> None:
        self._cell, self._planner = cell, planner
        self._checker = checker or MotionChecker(cell)
        self._home = np.array(cell.arm.home)
        self._last_held: Held | None = None

    def pick(
        self, start: Array, around: Surroundings, scene: TableScene, grasps: list[Grasp]
    ) -> PickPlan:
        """The motions for the first grasp that the arm can carry out. Covered objects come last."""
        for index, points, split in _uncovered_first(around, scene, grasps):
            grasp = grasps[index]
            near = replace(split, opening=grasp.width)
            for positions in self._grasp_positions(grasp.pose, near):
                pose = self._planner.tcp_pose(positions)
                held = release.box_around(points, around.base_from_table, pose)
                if motions := self._pick_with(start, positions, near, held):
                    self._last_held = held
                    return PickPlan(index, *motions)
        raise RobotError(Code.UNREACHABLE, f"the arm can carry out none of {len(grasps)} grasps")

    def deliver(self, start: Array, around: Surroundings) -> list[Motion]:
        """Carry an object that is already in the hand to the box."""
        pose, self._last_held = self._planner.tcp_pose(start), around.held or self._last_held
        carried = is_carried(around.obstacles, pose[:3, 3], around.base_from_table[2, 3])
        seen, around = (
            around.obstacles[carried],
            replace(around, obstacles=around.obstacles[~carried]),
        )
        # A task that has been started again no longer knows what it holds.
        for known in [around.held] if around.held else [None, self._last_held]:
            held = release.as_held_now(known, pose, seen)
            touched = release.inside(held, pose, around.obstacles, _TOUCH_M)
            motions = self._carry(start, replace(_split(around, touched), held=held))
            if motions and self._are_safe(motions):
                return motions
        raise RobotError(Code.UNREACHABLE, "no safe path takes the held object to the box")

    def go_home(self, start: Array, around: Surroundings) -> list[Motion]:
        """Back out from around whatever is at the fingers, then return."""
        pose = self._planner.tcp_pose(start)
        near = _split(around, np.linalg.norm(around.obstacles - pose[:3, 3], axis=1) < 0.12)
        for direction, least_m in ((-pose[:3, 2], 0.08), (_UP, 0.08), (_UP, 0.0)):
            out = self._back_out(start, direction, least_m, near)
            if out is None or (corners := self._planner.path(out[-1], self._home, near)) is None:
                continue
            timed = self._straight(out, _LIFT_SPEED_M_S).then(self._planner.timed_path(corners))
            if self._are_safe(motions := [Motion(timed, near)]):
                return motions
        raise RobotError(Code.UNREACHABLE, "no safe path leads to the home position")

    def _grasp_positions(self, pose: Array, near: Surroundings) -> list[Array]:
        """The hand is the same turned half round; the posture nearest to home comes first."""
        found = [
            positions
            for turned in (pose, pose @ _HALF_TURN)
            for positions in itertools.islice(self._planner.solutions(turned, self._home, near), 2)
        ]
        return sorted(found, key=lambda positions: float(np.linalg.norm(positions - self._home)))

    def _pick_with(
        self, start: Array, at_grasp: Array, near: Surroundings, held: Held
    ) -> list[Motion] | None:
        backwards = -self._planner.tcp_pose(at_grasp)[:3, 2]
        out = self._back_out(at_grasp, backwards, APPROACH_M, near)
        carry = None if out is None else self._carry(at_grasp, replace(near, held=held))
        if out is None or not carry:
            return None
        if (corners := self._planner.path(start, out[-1], near)) is None:
            return None
        reach = Motion(self._planner.timed_path(corners), _nothing_touchable(near))
        approach = Motion(self._straight(out[::-1], _APPROACH_SPEED_M_S), near)
        # The other two keep the margin, so the commander's own dense check is enough for them.
        return [reach, approach, *carry] if self._are_safe([approach, carry[0]]) else None

    def _back_out(
        self, start: Array, direction: Array, least_m: float, near: Surroundings
    ) -> Array | None:
        """A straight line of at least `least_m`, that ends where a fast move can start."""
        line = self._planner.line(start, MAX_STANDOFF_M * direction, near)
        for end, positions in enumerate(line):
            far_enough = self._distance(start, positions) > least_m - 1e-3
            if far_enough and self._planner.has_margin(positions, near):
                return line[: end + 1]
        return None

    def _carry(self, start: Array, holding: Surroundings) -> list[Motion] | None:
        """The lift and the transfer."""
        lift = self._planner.line(start, LIFT_M * _UP, holding)
        # The last stretch, at the edge of reach, is slow and gains little.
        steps = abs(np.diff(lift, axis=0)).max(axis=1)
        while len(lift) > 20 and steps[len(lift) - 2] > 2 * np.median(steps):
            lift = lift[:-1]
        # What was seen of the object may be a heap, of which the rest stays behind.
        aloft = _nothing_touchable(holding)
        if not self._planner.has_margin(lift[-1], holding):
            aloft = holding = replace(holding, touchable=holding.touchable[:0])
            if not self._planner.has_margin(lift[-1], holding):
                return None
        for over_box, sink_m in self._release_positions(lift[-1], holding):
            if (corners := self._planner.path(lift[-1], over_box, holding)) is None:
                continue
            down = self._planner.line(over_box, -sink_m * _UP, holding)
            while len(down) > 1 and not self._planner.has_margin(down[-1], holding):
                down = down[:-1]
            transfer = self._planner.timed_path(corners).then(self._straight(down, _LIFT_SPEED_M_S))
            return [Motion(self._straight(lift, _LIFT_SPEED_M_S), holding), Motion(transfer, aloft)]
        return None

    def _release_positions(
        self, near: Array, around: Surroundings
    ) -> Iterator[tuple[Array, float]]:
        assert around.held is not None
        pose = self._planner.tcp_pose(near)
        options = release.release_poses(self._cell.box, around.held, pose, around.obstacles)
        found = (
            (positions, sink_m)
            for goal, sink_m in options[:_RELEASE_TRIES]
            for positions in itertools.islice(self._planner.solutions(goal, near, around), 1)
            if self._planner.has_margin(positions, around)
        )
        return itertools.islice(found, 2)

    def _distance(self, one: Array, other: Array) -> float:
        gap = self._planner.tcp_pose(one)[:3, 3] - self._planner.tcp_pose(other)[:3, 3]
        return float(np.linalg.norm(gap))

    def _straight(self, line: Array, speed_m_s: float) -> Trajectory:
        seconds = self._distance(line[0], line[-1]) / (speed_m_s * self._cell.speed)
        return self._planner.timed_line(line, seconds)

    def _are_safe(self, motions: list[Motion]) -> bool:
        try:
            for motion in motions:
                self._checker.check(motion)
        except RobotError:
            return False
        return True


def _uncovered_first(
    around: Surroundings, scene: TableScene, grasps: list[Grasp]
) -> Iterator[tuple[int, Array, Surroundings]]:
    """Each grasp's index, its object's points, and the surroundings with those touchable.

    An object under another can seldom be lifted, and finding that out grasp by grasp takes seconds.
    """

    @cache
    def object_of(object_id: int) -> tuple[Array, Surroundings, bool]:
        points = transform(scene.base_from_table, scene.points[scene.labels == object_id])
        box = release.box_around(points, around.base_from_table, _BASE)
        split = _split(around, release.inside(box, _BASE, around.obstacles, _TOUCH_M))
        column = replace(box, size=box.size + 2 * _COVER_M * _UP)
        above = release.inside(column, _BASE, split.obstacles, FINE_VOXEL_M / 2)
        return points, split, bool(above.any())

    for take_covered in (False, True):
        for index, grasp in enumerate(grasps):
            points, split, is_covered = object_of(grasp.object_id)
            if is_covered == take_covered:
                yield index, points, split


def _split(around: Surroundings, touchable: Array) -> Surroundings:
    return replace(
        around, obstacles=around.obstacles[~touchable], touchable=around.obstacles[touchable]
    )


def _nothing_touchable(around: Surroundings) -> Surroundings:
    everything = np.vstack([around.obstacles, around.touchable])
    return replace(around, obstacles=everything, touchable=everything[:0])
