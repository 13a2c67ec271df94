"""The Cartesian servo: from pose targets to short joint segments that each end at rest.

Every segment is checked to its end before it is sent. So the answer to a stale target, an obstacle
or a stop is the same: send nothing, and the arm brakes along the last segment.
"""

from enum import StrEnum

import numpy as np
from scipy.spatial.transform import Rotation

from robot_core.cell import Cell
from robot_core.motion import Surroundings, Trajectory
from robot_core.poses import Array, capped, invert, make_pose, transform
from robot_core.robot_model import RobotModel
from robot_motion.collision_world import CollisionWorld
from robot_motion.limits import JOINT_MARGIN_RAD, Limits

SERVO_PERIOD_S = 0.025
LEAD_S = 0.025  # A segment repeats the last for this long, to cover its own delivery.
COAST_S = 0.05  # It keeps its speed for this long, in case the next one is late.
GAIN = 8.0  # Per second.
MAX_TURN_LEAD_RAD = 0.3
_ACCELERATING, _BRAKING = 0.5, 0.8  # Shares of the arm's limit.
_DESCENT_SHARE = 0.45
_SCENERY_MARGIN_M, _WORKSPACE_SLACK_M = 0.005, 0.002
_CHECK_STEP_RAD = 0.03
_YIELD_N_S_M, _MAX_RETREAT_M_S, _WARY_S = 1200.0, 0.1, 0.25
_DAMPING, _POSTURE_GAIN, _LIMIT_GAIN = 0.03, 1.0, 3.0
# At a limit, a direction this weak is given up, or the elbow would swing for it.
_WEAK_SHARE = 0.07
_MIN_SPAN_S = 0.001


class State(StrEnum):
    FOLLOWING = "following"
    HOLDING = "holding"
    BLOCKED = "blocked"
    BACKING_OFF = "backing off"


class CartesianServo:
    def __init__(self, cell: Cell) -> None:
        self._cell, self._robot = cell, RobotModel(cell)
        table = Surroundings(make_pose(position=[0, 0, cell.table.top]))
        self._world = CollisionWorld(self._robot, table, _SCENERY_MARGIN_M)
        self._limits = Limits.of(cell, self._world.scene)
        self._workspace = cell.workspace.pose
        self._into_workspace = invert(self._workspace)
        self._half_workspace = np.divide(cell.workspace.size, 2)
        self.rest_at(np.array(cell.arm.home), 0.0)

    def rest_at(self, positions: Array, now: float) -> None:
        self.state, self._wary_steps, self._inwards = State.HOLDING, 0, np.zeros(3)
        # Times, positions and velocities, with constant acceleration from each to the next.
        self._knots = [(now, positions, np.zeros_like(positions))]

    @property
    def rests_at(self) -> float:
        return self._knots[-1][0]

    def commanded(self, time: float) -> tuple[Array, Array]:
        """Positions and velocities."""
        for (start, q, v), (end, _, later_v) in zip(self._knots, self._knots[1:], strict=False):
            if time < end:
                elapsed = max(time - start, 0)
                now_v = v + (later_v - v) * elapsed / (end - start)
                return q + (v + now_v) / 2 * elapsed, now_v
        return self._knots[-1][1:]

    def step(
        self, now: float, target: Array | None, measured: Array, force: Array
    ) -> Trajectory | None:
        """The segment that starts now, if any. `measured` is the joints' positions."""
        q, v = self.commanded(now + LEAD_S)
        pose, overloaded = self._tcp(q), np.linalg.norm(force) > self._cell.servo.force
        if target is None and not overloaded:
            self.state = State.HOLDING
            return None
        twist = self._twist(pose, self._tcp(measured), pose if target is None else target, force)
        wanted = self._joint_velocities(q, pose, twist)
        share = _BRAKING if self._wary_steps else _ACCELERATING
        change = _scaled(wanted - v, share * self._limits.braking * SERVO_PERIOD_S)
        ahead = self._knots_from(now + LEAD_S, q, v, v + change)
        if not self._is_safe(q, pose, ahead[-1][1]):
            self.state = State.BLOCKED
            return None
        self.state = State.BACKING_OFF if overloaded else State.FOLLOWING
        # A second of the past stays, to compare late joint states with.
        past = [knot for knot in self._knots if now - 1 < knot[0] < now - _MIN_SPAN_S]
        soon = [k for k in self._knots if now + _MIN_SPAN_S < k[0] < now + LEAD_S - _MIN_SPAN_S]
        knots = [(now, *self.commanded(now)), *soon, *ahead]
        self._knots = past + knots
        times, positions, velocities = map(np.array, zip(*knots, strict=True))
        return Trajectory(times - now, positions, velocities)

    def _tcp(self, positions: Array) -> Array:
        full = self._world.full(positions)
        return np.asarray(self._world.scene.forwardKinematics(full, self._cell.arm.tcp_frame))

    def _twist(self, setpoint: Array, hand: Array, target: Array, force: Array) -> Array:
        """Linear, then angular, in the base frame."""
        limits, here = self._cell.servo, setpoint[:3, 3]
        goal = hand[:3, 3] + capped(target[:3, 3] - hand[:3, 3], limits.lead)
        local_goal, local_here = transform(self._into_workspace, np.array([goal, here]))
        # An arm that starts outside the workspace may come in, but is not pulled in.
        low = np.minimum(-self._half_workspace, local_here)
        high = np.maximum(self._half_workspace, local_here)
        goal = transform(self._workspace, local_goal.clip(low, high))
        linear = capped(GAIN * (goal - here), limits.speed)
        # The arm is stiffest downwards, and that is where it can pin something to the table.
        linear[2] = max(linear[2], -_DESCENT_SHARE * limits.speed)

        if (newtons := float(np.linalg.norm(force))) > limits.force / 2:
            # The setpoint is always beyond the hand in a contact, whatever the sensor's sign.
            self._inwards = force / newtons * np.sign(force @ (here - hand[:3, 3]))
            self._wary_steps = round(_WARY_S / SERVO_PERIOD_S)
        if self._wary_steps:  # Also just after a contact, or the hand would hammer on it.
            self._wary_steps -= 1
            allowed = max((limits.force - newtons) / _YIELD_N_S_M, -_MAX_RETREAT_M_S)
            excess = max(float(linear @ self._inwards) - allowed, 0)
            linear = capped(linear - excess * self._inwards, limits.speed)

        turns = np.array([target[:3, :3], setpoint[:3, :3]]) @ hand[:3, :3].T
        asked, already = Rotation.from_matrix(turns, assume_valid=True).as_rotvec()
        angular = capped(GAIN * (capped(asked, MAX_TURN_LEAD_RAD) - already), limits.turn_rate)
        return np.concatenate([linear, angular])

    def _joint_velocities(self, q: Array, pose: Array, twist: Array) -> Array:
        local = self._world.scene.computeFrameJacobian(
            self._world.full(q), self._cell.arm.tcp_frame
        )
        jacobian = (pose[:3, :3] @ local[:, : len(q)].reshape(2, 3, -1)).reshape(6, -1)
        # The elbow drifts towards its home only while the hand moves.
        moving = np.linalg.norm(twist[:3]) / self._cell.servo.speed
        posture, limits = _POSTURE_GAIN * moving * (self._cell.arm.home - q), self._limits
        room = np.array([q - limits.lower, limits.upper - q]) - JOINT_MARGIN_RAD
        down, up = _LIMIT_GAIN * room.clip(0)
        # A joint at its limit leaves the rest to the others, so the hand slides and does not stick.
        free = np.ones(len(q), bool)
        inverse = np.linalg.solve(jacobian @ jacobian.T + _DAMPING**2 * np.eye(6), jacobian).T
        while True:
            wanted = _scaled(posture + inverse @ (twist - jacobian @ posture), limits.velocity)
            allowed = wanted.clip(-down, up)
            if not (stopped := free & (allowed != wanted)).any():
                return np.asarray(allowed)
            posture[stopped], free[stopped] = allowed[stopped], False
            inverse = free[:, None] * np.linalg.pinv(jacobian * free, _WEAK_SHARE)

    def _knots_from(
        self, time: float, q: Array, v: Array, new_v: Array
    ) -> list[tuple[float, Array, Array]]:
        braking_s = max((abs(new_v) / (_BRAKING * self._limits.braking)).max(), SERVO_PERIOD_S)
        knots = [(time, q, v)]
        for span, end_v in ((SERVO_PERIOD_S, new_v), (COAST_S, new_v), (braking_s, 0 * v)):
            time, q, v = time + span, q + (v + end_v) / 2 * span, end_v
            knots.append((time, q, v))
        return knots

    def _is_safe(self, q: Array, pose: Array, rest: Array) -> bool:
        ends = transform(self._into_workspace, np.array([pose[:3, 3], self._tcp(rest)[:3, 3]]))
        outside_now, outside_then = (abs(ends) - self._half_workspace).max(axis=1)
        if not outside_then <= max(outside_now + 1e-6, _WORKSPACE_SLACK_M):
            return False
        if self._limits.room(rest) < min(self._limits.room(q), JOINT_MARGIN_RAD / 2):
            return False
        count = int(abs(rest - q).max() / _CHECK_STEP_RAD) + 2
        return not any(map(self._world.collides, np.linspace(rest, q, count)[:-1]))


def _scaled(vector: Array, bounds: Array) -> Array:
    """Shortened until every part is within its bound, so that its direction is kept."""
    return np.asarray(vector / max((abs(vector) / bounds).max(), 1))
