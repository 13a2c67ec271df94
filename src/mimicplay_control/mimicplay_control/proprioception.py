"""What the policy is told of the arm's own hand."""

import numpy as np

from mimicplay_control.sizes import UNIT_M
from robot_core.hand import MAX_OPENING_M
from robot_core.poses import Array

MOTION_STEPS = 3
POSE_SIZE, _MOTION_UNIT_M = 21, 0.01


def proprioception(base_from_tcp: Array, earlier: Array, openings: Array, centre: Array) -> Array:
    """For poses (N, 4, 4), and the positions MOTION_STEPS before, which tell when it is blocked.

    Waves resolve the millimetres of height and opening that matter.
    """
    motion = np.tanh((base_from_tcp[:, :3, 3] - earlier) / _MOTION_UNIT_M)
    place = (base_from_tcp[:, :3, 3] - centre) / UNIT_M
    opening = 2 * openings[:, None] / MAX_OPENING_M - 1
    phases = np.hstack([3 * place[:, 2:], 8 * place[:, 2:], 3 * opening, 7 * opening])
    turn = 2 * base_from_tcp[:, :3, :2].reshape(-1, 6)
    return np.hstack([place, motion, turn, opening, np.sin(phases), np.cos(phases)]).astype(
        np.float32
    )
