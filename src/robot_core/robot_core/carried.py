"""Telling what a raised hand carries from what stands near it."""

import numpy as np
from scipy.spatial import KDTree

from robot_core.poses import Array

_ASIDE_M, _BELOW_M = 0.35, 0.2  # How far a held object may reach from the hand.
_SUPPORT_DEPTH_M, _SUPPORT_GAP_M = 0.15, 0.05


def is_carried(points: Array, hand: Array, table_z: float) -> Array:
    """Points near the hand with nothing beneath them. Near the table, that cannot be told."""
    drop = hand[2] - points[:, 2]
    carried = (np.linalg.norm(points[:, :2] - hand[:2], axis=1) < _ASIDE_M) & (abs(drop) < _BELOW_M)
    carried &= hand[2] - table_z > _BELOW_M + _SUPPORT_DEPTH_M
    beneath = points[(drop > _BELOW_M) & (drop < _BELOW_M + _SUPPORT_DEPTH_M), :2]
    carried[carried] = KDTree(beneath).query(points[carried, :2])[0] > _SUPPORT_GAP_M
    return np.asarray(carried)
