"""A Franka Hand without an arm, which tries grasps in physics in a few milliseconds each."""

from enum import StrEnum

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from robot_core import hand
from robot_core.poses import Array
from robot_sim import world
from robot_sim.rendering import CAMERA_NAME
from robot_sim.world import Item

TIMESTEP_S = 0.004
MAX_PUSH_N = 30.0
MAX_SHOVE_M = 0.012  # Of any object, while the hand approaches.
_SWEEP_STEP_M = 0.008
_STEPS_PER_COMMAND = 4
_HAND_PARKING = (0, 0, 2 * world.PARKING_HEIGHT_M)


class Outcome(StrEnum):
    HELD = "held"
    COLLISION = "collision"
    EMPTY = "empty"
    DROPPED = "dropped"


class FloatingHand:
    """Items on an endless table at z = 0, and a hand that slides without turning."""

    def __init__(self, items: list[Item], friction: float) -> None:
        spec = mujoco.MjSpec()
        world.set_physics(spec, TIMESTEP_S, friction)
        spec.worldbody.add_camera(name=CAMERA_NAME)
        spec.worldbody.add_light(pos=[0, 0, 2], castshadow=False)
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0.8, 0.8, 1])
        _add_hand(spec)
        world.add_items(spec, items)
        self.items = items
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self._hand = [self.model.body(name).id for name in ("hand", "left", "right")]
        self._item_bodies = [self.model.body(f"item{i}").id for i in range(len(items))]

    def scatter(self, rng: np.random.Generator, spread_m: float) -> None:
        """Drop the items one after another around the origin."""
        for i, item in enumerate(self.items):
            spot = np.array([*rng.uniform(-spread_m, spread_m, 2), 0])
            world.put_down(self.model, self.data, i, item.shape, world.any_turn(rng), spot)
            world.settle(self.model, self.data, list(range(i + 1)))

    def attempt(self, pose: Array, width: float) -> Outcome:
        """Approach, close, lift and swing; then put everything back as it was."""
        start = self.data.qpos.copy()
        try:
            if not self._approach(pose, width):
                return Outcome.COLLISION
            return self._carry(pose) if self._close() else Outcome.EMPTY
        finally:
            self.model.body("hand").pos = _HAND_PARKING
            self.data.qpos, self.data.qvel, self.data.ctrl = start, 0, 0
            mujoco.mj_kinematics(self.model, self.data)

    def _approach(self, pose: Array, width: float) -> bool:
        model, data = self.model, self.data
        if hand.table_clearance(pose[None])[0] <= 0:
            return False
        model.body("hand").pos = pose[:3, 3]
        model.body("hand").quat = np.roll(Rotation.from_matrix(pose[:3, :3]).as_quat(), 1)
        data.qpos[:5] = data.ctrl[:] = [0, 0, 0, width / 2, width / 2]
        # Physics is needed only from the first touch on.
        for back in np.linspace(hand.APPROACH_M, 0, round(hand.APPROACH_M / _SWEEP_STEP_M)):
            data.qpos[2] = -back
            mujoco.mj_kinematics(model, data)
            mujoco.mj_collision(model, data)
            if self._hand_contacts().any():
                return bool(back < hand.APPROACH_M) and self._push_in(back + 1.2 * _SWEEP_STEP_M)
        return True

    def _push_in(self, distance_m: float) -> bool:
        data = self.data
        before = data.xpos[self._item_bodies].copy()
        data.qpos[2] = -distance_m
        for back in [*np.arange(distance_m, 0, -0.002), 0, 0]:
            data.ctrl[2] = -back
            mujoco.mj_step(self.model, data, _STEPS_PER_COMMAND)
            rows = data.contact.efc_address[self._hand_contacts()]
            shove = np.linalg.norm(data.xpos[self._item_bodies] - before, axis=1).max()
            if data.efc_force[rows[rows >= 0]].sum() > MAX_PUSH_N or shove > MAX_SHOVE_M:
                return False
        return True

    def _hand_contacts(self) -> Array:
        pairs = world.contact_bodies(self.model, self.data)
        return np.asarray(((pairs >= self._hand[0]) & (pairs <= self._hand[2])).any(axis=1))

    def _close(self) -> bool:
        self.data.ctrl[3:] = -0.01
        for _ in range(12):
            before = self.data.qpos[3]
            mujoco.mj_step(self.model, self.data, 10)
            if before - self.data.qpos[3] < 0.0002:
                break
        return not self._is_shut()

    def _is_shut(self) -> bool:
        return bool(self.data.qpos[3] < 0.0002)

    def _touched(self) -> set[int]:
        return set().union(*(world.touching(self.model, self.data, b) for b in self._hand))

    def _carry(self, pose: Array) -> Outcome:
        for offset, seconds in (((0, 0, 0.26), 0.56), ((0.06, 0.04, 0), 0.32)):
            start = self.data.ctrl[:3].copy()
            travel = pose[:3, :3].T @ offset
            phases = np.linspace(0, np.pi, round(seconds / TIMESTEP_S / _STEPS_PER_COMMAND))
            for step, phase in enumerate(phases):
                self.data.ctrl[:3] = start + travel * (1 - np.cos(phase)) / 2
                mujoco.mj_step(self.model, self.data, _STEPS_PER_COMMAND)
                if self._is_shut():
                    return Outcome.DROPPED
                if step == len(phases) // 3 and len(self.items) > 1:
                    self._park_bystanders()
        dragged = any(0 in world.touching(self.model, self.data, b) for b in self._touched())
        return Outcome.DROPPED if dragged else Outcome.HELD

    def _park_bystanders(self) -> None:
        """Items that the lift has left behind cost most of each step, and no longer matter."""
        involved = self._touched()
        for body in list(involved):
            involved |= world.touching(self.model, self.data, body)
        for i, body in enumerate(self._item_bodies):
            if body not in involved:
                self.data.joint(f"item{i}").qpos[:3] = [i, 0, world.PARKING_HEIGHT_M]


def _add_hand(spec: mujoco.MjSpec) -> None:
    palm = spec.worldbody.add_body(name="hand", pos=_HAND_PARKING, gravcomp=1)
    for name, axis in zip("xyz", np.eye(3), strict=True):
        palm.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis, damping=1200)
        world.add_servo(spec, name, 80_000, 2000)
    _add_boxes(palm, hand.BODY_BOXES, 1, mass_kg=1.5)
    for name, side in (("left", 1), ("right", -1)):
        finger = palm.add_body(name=name, gravcomp=1)
        slide = mujoco.mjtJoint.mjJNT_SLIDE
        world.drive_finger(spec, finger.add_joint(name=name, type=slide, axis=[0, side, 0]))
        _add_boxes(finger, hand.FINGER_BOXES, side, mass_kg=0.01)
    spec.add_exclude(bodyname1="left", bodyname2="right")
    world.couple_fingers(spec, "left", "right")


def _add_boxes(body: mujoco.MjsBody, boxes: Array, side: int, mass_kg: float) -> None:
    for half_x, y_from, y_to, z_from, z_to in boxes:
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=[half_x, (y_to - y_from) / 2, (z_to - z_from) / 2],
            pos=[0, side * (y_from + y_to) / 2, (z_from + z_to) / 2],
            mass=mass_kg,
        )
