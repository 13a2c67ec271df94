"""The Franka Hand as boxes in the frame of the tool centre point, and its distance to clouds."""

import itertools

import numpy as np
from numba import njit

from robot_core.poses import Array, transform

MAX_OPENING_M = 0.08
FULLY_OPEN_M = MAX_OPENING_M - 0.001
TCP_OFFSET_M = 0.1034  # From the hand's own frame, along z.
APPROACH_M = 0.10
PAD_HALF_WIDTH_M = 0.00875
FINGERTIP_Z_M = 0.0095
PALM_Z_M = -0.0374

# Each row: half-width in x, then from and to in y, then from and to in z.
# A finger's y counts outwards from its pad.
FINGER_BOXES = np.array(
    [
        [PAD_HALF_WIDTH_M, 0.0, 0.0152, -0.009, FINGERTIP_Z_M],
        [PAD_HALF_WIDTH_M, 0.008, 0.024, -0.024, -0.009],
        [0.011, 0.011, 0.026, -0.044, -0.024],
    ]
)
BODY_BOXES = np.array(
    [
        [0.023, -0.104, 0.104, -0.095, PALM_Z_M],
        [0.032, -0.100, 0.100, -0.130, -0.090],
        [0.048, -0.048, 0.048, -0.250, -0.100],
    ]
)
OPENINGS_M = np.array([0.08, 0.07, 0.06, 0.05, 0.04, 0.03])
AMPLE_CLEARANCE_M = 0.012
_BACK_Z_M = BODY_BOXES[:, 3].min() - APPROACH_M
_REACH_X_M = BODY_BOXES[:, 0].max() + AMPLE_CLEARANCE_M


def box_corners(opening_m: float = MAX_OPENING_M) -> Array:
    """The corners of the hand's boxes, as (boxes, 8, 3)."""
    finger = FINGER_BOXES + np.array([0, 1, 1, 0, 0]) * opening_m / 2
    boxes = [*BODY_BOXES, *finger, *(finger * [1, -1, -1, 1, 1])]
    return np.array([list(itertools.product((-b[0], b[0]), b[1:3], b[3:5])) for b in boxes])


_OPEN_CORNERS = box_corners().reshape(-1, 3)


def table_clearance(poses: Array) -> Array:
    """The height of the open hand's lowest corner on its way in to poses (N, 4, 4)."""
    at_grasp = (poses[:, 2, :3] @ _OPEN_CORNERS.T).min(axis=1) + poses[:, 2, 3]
    return np.asarray(at_grasp - APPROACH_M * np.maximum(poses[:, 2, 2], 0))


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


# Pairs of points: the stem, the palm and two fingers, with y as a share of the width.
_HAND_LINES = np.array([
    [0, 0, -0.09], [0, 0, -0.045], [0, -0.5, -0.045], [0, 0.5, -0.045],
    [0, -0.5, -0.045], [0, -0.5, 0], [0, 0.5, -0.045], [0, 0.5, 0],
])  # fmt: skip


def outline(pose: Array, width: float) -> Array:
    """The ends of the lines that draw a grasp."""
    return transform(pose, _HAND_LINES * [1, width, 1])
