"""Collision-cost guidance: while sampling, ease each grasp away from what it would hit."""

import numpy as np
from numba import njit

from gdn_grasping.diffusion import Guide, Poses
from gdn_grasping.generator import in_metres
from gdn_grasping.object_cloud import POSITION_UNIT_M, ObjectCloud
from robot_core import hand
from robot_core.hand import BODY_BOXES, FINGER_BOXES, MAX_OPENING_M
from robot_core.hand_fit import to_hand_frame
from robot_core.poses import Array

# Earlier estimates are averages over several grasps, and their collisions mean little.
FIRST_GUIDED_STEP = 13
MARGIN_M, TABLE_MARGIN_M = 0.004, 0.003
_MAX_SHIFT_M = 0.008  # For each step.


def collision_guide(clouds: list[ObjectCloud]) -> Guide:
    """A guide for `generate`, whose poses come in one equal run for each cloud."""
    axes = [cloud.sparse.axes for cloud in clouds]

    def guide(clean: Poses, step: int) -> Poses:
        if step > FIRST_GUIDED_STEP:
            return clean
        shifts = []
        runs = in_metres(clean).reshape(len(clouds), -1, 4, 4)
        for poses, cloud, points in zip(runs, clouds, axes, strict=True):
            away = (poses[:, :3, :3] @ _escapes(poses.astype(np.float32), points)[..., None])[
                ..., 0
            ]
            room = hand.table_clearance(cloud.table_from_object @ poses) - away[:, 2]
            away[:, 2] -= np.clip(TABLE_MARGIN_M - room, 0, _MAX_SHIFT_M)
            shifts.append(away)
        return Poses(clean.rotations, clean.positions + np.concatenate(shifts) / POSITION_UNIT_M)

    return guide


@njit(cache=True, fastmath=True)
def _escapes(poses: Array, axes: Array) -> Array:
    """A descent step (N, 3), in the hand's frame, on the squared depth of the worst intrusions.

    The cost covers the volume that the open hand sweeps on its approach. Intrusions from opposite
    sides balance, which centres the hand on an object that only just fits.
    """
    shifts, local = np.zeros((len(poses), 3)), np.empty_like(axes)
    for g in range(len(poses)):
        to_hand_frame(poses[g], axes, local)
        worst = np.zeros((3, 2))  # For each axis, the push towards + and towards -.
        for p in range(axes.shape[1]):
            x, y, z = local[0, p], local[1, p], local[2, p]
            if abs(x) > BODY_BOXES[0, 0] + MARGIN_M or z > hand.FINGERTIP_Z_M + MARGIN_M:
                continue
            for box in FINGER_BOXES:
                _push(worst, box, x, y, abs(y) - MAX_OPENING_M / 2, z)
            _push(worst, BODY_BOXES[0], x, y, abs(y), z)
        for axis in range(3):
            plus, minus = worst[axis]
            step = (plus - minus) / (2 if plus > 0 and minus > 0 else 1)
            shifts[g, axis] = min(max(step, -_MAX_SHIFT_M), _MAX_SHIFT_M)
    return shifts


@njit(cache=True, fastmath=True, inline="always")
def _push(worst: Array, box: Array, x: float, y: float, outward: float, z: float) -> None:
    """Record the shortest move that takes a swept box off a point."""
    side, inner, outer, front = box[0] - abs(x), outward - box[1], box[2] - outward, box[4] - z
    depth = min(side, inner, outer, front)
    if depth <= -MARGIN_M:
        return
    if depth == front:
        axis, negative = 2, True
    elif depth == side:
        axis, negative = 0, x > 0
    else:
        axis, negative = 1, (y > 0) == (depth == outer)
    worst[axis, int(negative)] = max(worst[axis, int(negative)], depth + MARGIN_M)
