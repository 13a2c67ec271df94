"""A scripted, imperfect operator, who sees the desk and steers the hand by pose targets."""

from collections.abc import Sequence

import numpy as np

from robot_core.motion import ServoTarget
from robot_core.poses import Array, capped, make_pose, yaw_rotation
from robot_sim.desk import furniture
from robot_sim.desk.simulated_desk import SimulatedDesk
from robot_sim.desk.tasks import PUT_AWAY, Subgoal

_UP = np.array([0, 0, 1.0])
_DOWN = np.diag([1.0, -1, -1])
_GAIN, _TURN_GAIN = 0.6, 0.5
_FUNNEL_SLOPE, _FUNNEL_MOUTH_M = 2.0, 0.01
_OPEN_M, _SHUT_M = 0.072, 0.008
_PULLED_M = 0.132
_AIM_ERROR_M, _TREMOR_M = 0.0025, 0.0015


class Operator:
    """Misjudges places by millimetres, trembles, changes pace, and tries again after a miss."""

    def __init__(
        self,
        desk: SimulatedDesk,
        task: Sequence[Subgoal],
        rng: np.random.Generator,
        aim_error: Array | None = None,
    ) -> None:
        """A given `aim_error` stays for good, as that of a poor calibration does."""
        self._fixed_error = aim_error
        self._desk, self._todo, self._rng = desk, list(task), rng
        self._grip = False
        self._tremor = np.zeros(3)
        self._size_up()

    @property
    def finished(self) -> bool:
        return not self._todo and self._desk.tcp_pose[2, 3] > self._cruise_z - 0.01

    def step(self) -> ServoTarget:
        desk, hand = self._desk, self._desk.tcp_pose
        self._at, self._yaw = hand[:3, 3], np.arctan2(hand[1, 0], hand[0, 0])
        holding = desk.subgoals_holding()
        let_go = not self._grip and desk.opening > _OPEN_M
        half_open = self._todo[:1] == [Subgoal.OPEN] and desk.drawer_travel < _PULLED_M - 0.02
        if self._todo and self._todo[0] in holding and let_go and not half_open:
            self._todo.pop(0)
            self._size_up()
        if not self._todo:
            goal, yaw = np.append(self._at[:2], self._cruise_z + 0.02), self._yaw
        elif (subgoal := self._todo[0]) in PUT_AWAY:
            goal, yaw = self._put_away(*PUT_AWAY[subgoal], subgoal in holding)
        else:
            acts = {Subgoal.OPEN: self._pull, Subgoal.CLOSE: self._push, Subgoal.LAMP: self._press}
            goal, yaw = acts[subgoal]()
        self._tremor = 0.8 * self._tremor + 0.6 * self._rng.normal(0, _TREMOR_M, 3)
        lead = capped(_GAIN * (goal - self._at), self._pace) + self._tremor
        turn = yaw_rotation(self._yaw + np.clip(_TURN_GAIN * (yaw - self._yaw), -0.15, 0.15))
        return ServoTarget(desk.time, make_pose(turn @ _DOWN, self._at + lead), self._grip)

    def _size_up(self) -> None:
        misjudged = self._rng.normal(0, _AIM_ERROR_M, 3) * [1, 1, 0.4]
        self._aim_error = misjudged if self._fixed_error is None else self._fixed_error
        self._pace = self._rng.uniform(0.8, 1) * self._desk.cell.servo.lead
        self._cruise_z = self._desk.cell.table.top + self._rng.uniform(0.13, 0.16)

    def _seen(self, name: str) -> tuple[Array, float]:
        """Where a thing seems to be, and the nearest heading at which the fingers fit it."""
        pose = self._desk.pose_of(name)
        side = pose[
            :2, np.linalg.norm(pose[:2, :2], axis=0).argmax() if name in furniture.OBJECTS else 0
        ]
        yaw = (np.arctan2(side[1], side[0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
        return pose[:3, 3] + self._aim_error, 0.0 if name in ("blue", "button") else yaw

    def _towards(self, point: Array) -> Array:
        """Up first, across at a safe height, and down only when nearly above it."""
        across = point[:2] - self._at[:2]
        wide = max(float(np.linalg.norm(across)) - _FUNNEL_MOUTH_M, 0)
        height = min(point[2] + _FUNNEL_SLOPE * wide, self._cruise_z)
        caution = np.clip(1.3 - (height - self._at[2]) / 0.05, 0.03, 1)
        return np.append(self._at[:2] + caution * capped(across, 0.1), height)

    def _is_at(self, point: Array, across_m: float = 0.009, height_m: float = 0.007) -> bool:
        gap = point - self._at
        return bool(np.linalg.norm(gap[:2]) < across_m and abs(gap[2]) < height_m)

    def _grasp(self, point: Array, width_m: float) -> Array | None:
        """Where to go to take hold of something, or None once it is held."""
        opening = self._desk.opening
        if not self._grip:
            self._grip = opening > _OPEN_M and self._is_at(point)
            return self._towards(point)
        if opening < width_m - 0.008 or not self._is_at(point, 0.035, 0.035):
            # Nothing is between the fingers, but that shows only once they have closed.
            self._grip = opening > width_m - 0.008
            if not self._grip:
                self._size_up()
            return self._at
        return point if opening > width_m + 0.004 else None

    def _put_away(self, name: str, container: str, is_in: bool) -> tuple[Array, float]:
        point, yaw = self._seen(name)
        drop = self._desk.drop_point(container) + self._aim_error + 0.038 * _UP
        if not self._grip and self._desk.opening < _OPEN_M:
            return self._at + (0 if is_in else 0.02) * _UP, self._yaw
        if is_in:
            self._grip = False
            return self._at, self._yaw
        if (goal := self._grasp(point, furniture.OBJECT_SIZE_M)) is not None:
            return goal, yaw
        self._grip = not self._is_at(drop, 0.014, 0.01)
        return self._towards(drop), 0.0

    def _pull(self) -> tuple[Array, float]:
        (handle, yaw), remaining = self._seen("handle"), _PULLED_M - self._desk.drawer_travel
        outwards = self._desk.pose_of("handle")[:3, 0]
        if remaining < (0 if self._grip else 0.02):
            self._grip = False
            still_held = self._desk.opening < 2 * furniture.HANDLE_WIDTH_M
            return self._at + 0.015 * still_held * outwards, yaw
        if (goal := self._grasp(handle, furniture.HANDLE_WIDTH_M)) is not None:
            return goal, yaw
        return handle + min(remaining + 0.03, 0.05) * outwards, yaw

    def _push(self) -> tuple[Array, float]:
        (handle, yaw), travel = self._seen("handle"), self._desk.drawer_travel
        outwards = self._desk.pose_of("handle")[:3, 0]
        before = handle + (furniture.HANDLE_LENGTH_M / 2 + 0.03) * outwards
        if travel < (0.005 if self._grip else 0.012):
            self._grip = False
            return before - 0.03 * (self._desk.opening < _SHUT_M) * outwards, yaw
        self._grip |= self._is_at(before, 0.025, 0.1)
        lined_up = self._is_at(before - 0.008 * outwards, 0.022, 0.012)
        if lined_up and self._desk.opening < _SHUT_M:
            return before - (0.02 + min(travel + 0.015, 0.045)) * outwards, yaw
        return self._towards(before), yaw

    def _press(self) -> tuple[Array, float]:
        top = self._seen("button")[0]
        above = top + 0.035 * _UP
        if self._desk.lamp_on:
            self._grip &= not self._at[2] > above[2] - 0.008
            return above + 0.01 * _UP, 0.0
        self._grip |= self._is_at(above, 0.025, 0.05)
        if self._desk.opening < 2 * _SHUT_M and self._is_at(above, 0.012, 0.04):
            return top - 0.008 * _UP, 0.0
        return self._towards(above), 0.0
