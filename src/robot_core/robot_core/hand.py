"""The Franka Hand as boxes in the frame of the tool centre point."""

import itertools

import numpy as np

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


# Pairs of points: the stem, the palm and two fingers, with y as a share of the width.
_HAND_LINES = np.array([
    [0, 0, -0.09], [0, 0, -0.045], [0, -0.5, -0.045], [0, 0.5, -0.045],
    [0, -0.5, -0.045], [0, -0.5, 0], [0, 0.5, -0.045], [0, 0.5, 0],
])  # fmt: skip


def outline(pose: Array, width: float) -> Array:
    """The ends of the lines that draw a grasp."""
    return transform(pose, _HAND_LINES * [1, width, 1])
