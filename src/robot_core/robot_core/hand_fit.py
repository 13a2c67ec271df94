"""How the hand fits a cloud: its clearances, and the opening that leaves it most room."""

import numpy as np
from numba import njit

from robot_core.hand import APPROACH_M, BODY_BOXES, FINGER_BOXES, FINGERTIP_Z_M, PAD_HALF_WIDTH_M
from robot_core.poses import Array

OPENINGS_M = np.array([0.08, 0.07, 0.06, 0.05, 0.04, 0.03])
AMPLE_CLEARANCE_M = 0.012
_BACK_Z_M = BODY_BOXES[:, 3].min() - APPROACH_M
_REACH_X_M = BODY_BOXES[:, 0].max() + AMPLE_CLEARANCE_M


@njit(cache=True, fastmath=True, inline="always")
def to_hand_frame(pose: Array, axes: Array, out: Array) -> None:
    """Express points in a pose's frame. All float32; points are columns, so the loop vectorises."""
    xs, ys, zs = axes[0], axes[1], axes[2]
    for axis in range(3):
        a, b, c, row = pose[0, axis], pose[1, axis], pose[2, axis], out[axis]
        offset = a * pose[0, 3] + b * pose[1, 3] + c * pose[2, 3]
        for p in range(len(row)):
            row[p] = a * xs[p] + b * ys[p] + c * zs[p] - offset


@njit(cache=True, fastmath=True, inline="always")
def _swept_distance(boxes: Array, x: float, y: float, z: float) -> float:
    """Distance to the volume that boxes sweep as they approach; negative inside."""
    nearest = np.inf
    for box in boxes:
        nearest = min(nearest, max(abs(x) - box[0], box[1] - y, y - box[2], z - box[4]))
    return nearest


@njit(cache=True, fastmath=True)
def fit_openings(poses: Array, points: Array, wanted: Array) -> tuple[Array, Array, Array, Array]:
    """Choose for each grasp the opening that passes a cloud with the most room.

    Args:
        poses: Grasps (N, 4, 4) in the cloud's frame.
        points: The cloud (M, 3).
        wanted: (M,) whether a point belongs to the thing to be held.

    Returns:
        The opening, the fingers' clearance, the clearance of the rest of the hand (in metres,
        negative for a hit) and the number of wanted points between the pads.
    """
    count, axes = len(poses), np.ascontiguousarray(points.T).astype(np.float32)
    local = np.empty_like(axes)
    openings, finger_room = np.empty(count), np.empty(count)
    body_room, enclosed = np.empty(count), np.zeros(count, np.int64)
    for g in range(count):
        to_hand_frame(poses[g].astype(np.float32), axes, local)
        body = AMPLE_CLEARANCE_M
        fingers = np.full(len(OPENINGS_M), AMPLE_CLEARANCE_M)
        between = np.zeros(len(OPENINGS_M), np.int64)
        for p in range(len(points)):
            x, y, z = local[0, p], local[1, p], local[2, p]
            if abs(x) > _REACH_X_M or z > FINGERTIP_Z_M + AMPLE_CLEARANCE_M or z < _BACK_Z_M:
                continue
            body = min(body, _swept_distance(BODY_BOXES, x, y, z))
            if abs(x) > 2 * AMPLE_CLEARANCE_M:
                continue
            at_pads = wanted[p] and abs(x) < PAD_HALF_WIDTH_M and z < FINGERTIP_Z_M
            for o, opening in enumerate(OPENINGS_M):
                beyond_pad = abs(y) - opening / 2
                fingers[o] = min(fingers[o], _swept_distance(FINGER_BOXES, x, beyond_pad, z))
                between[o] += at_pads and beyond_pad < 0
        # The widest of equals leaves most room for the side of the object that is not seen.
        best = np.argmax(fingers - (between == 0) + 0.02 * OPENINGS_M)
        openings[g], finger_room[g] = OPENINGS_M[best], fingers[best]
        body_room[g], enclosed[g] = body, between[best]
    return openings, finger_room, body_room, enclosed
