"""Telling what a raised hand carries from what stands near it."""

import numpy as np
from scipy.spatial import KDTree

from robot_core.groups import linked_groups
from robot_core.poses import Array

_ASIDE_M, _UPRIGHT_M = 0.35, 0.2  # How far a held object may reach from the hand.
_LINK_M, _ON_TABLE_M = 0.022, 0.05
_AT_FINGERS_M = 0.07  # Points nearer than half of this were taken for the robot's own.
_HIGH_M = 0.15


def is_carried(points: Array, hand: Array, table_z: float) -> Array:
    """Points in groups that hang in the air by the hand, and are joined to nothing that stands."""
    aside, rise = np.linalg.norm(points[:, :2] - hand[:2], axis=1), points[:, 2] - hand[2]
    near = np.flatnonzero(aside < _ASIDE_M + _LINK_M)
    links = KDTree(points[near]).query_pairs(_LINK_M, output_type="ndarray")
    groups, aside, rise = linked_groups(len(near), *links.T), aside[near], rise[near]

    def anywhere(test: Array) -> Array:
        return np.isin(groups, groups[test])

    stands = anywhere(
        (points[near, 2] < table_z + _ON_TABLE_M) | (aside > _ASIDE_M) | (rise > _UPRIGHT_M)
    )
    # The hand hides the middle of what it holds. Low down, a hidden foot is the likelier cause.
    lower = np.minimum(points[near, 2], hand[2])
    is_low = anywhere((lower < table_z + _HIGH_M) | (rise < -_UPRIGHT_M))
    part_of_it = anywhere(np.hypot(aside, rise) < _AT_FINGERS_M) | ~is_low
    carried = np.zeros(len(points), bool)
    carried[near] = part_of_it & ~stands
    return carried
