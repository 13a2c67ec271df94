"""Cutting a cloud of objects that touch into its convex parts."""

import numpy as np
from scipy.spatial import KDTree

from robot_core.groups import linked_groups
from robot_core.poses import Array, unit

_MIN_PART_POINTS = 36
_NEIGHBOURS, _LINK_M = 22, 0.009
_MAX_HOLLOW = 0.27  # Radians by which neighbouring normals may lean together.


def convex_parts(points: Array, viewpoint: Array) -> Array:
    """Number the parts that are left when a cloud is cut along its gaps and concave creases.

    Objects that touch meet in a crease. A bowl's inside curves too gently to count as one.
    """
    tree = KDTree(points)
    distances, near = tree.query(points, min(_NEIGHBOURS, len(points)))
    means = points[near].mean(axis=1)
    offsets = points[near] - means[:, None]
    normals = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)[1][..., 0]
    normals *= np.sign((normals * (viewpoint - points)).sum(axis=1, keepdims=True))
    # Normals that lean together from point to point mean a hollow; noise averages out.
    steps = unit(means[near] - means[:, None] + 1e-9)
    leaning = ((normals[:, None] - normals[near]) * steps).sum(axis=2)
    # Only the most hollow direction counts, or a convex edge would bridge the crease it ends in.
    smooth = np.sort(leaning, axis=1)[:, -_NEIGHBOURS // 3 :].mean(axis=1) < _MAX_HOLLOW
    linked = smooth[:, None] & smooth[near] & (distances < _LINK_M)
    rows, columns = np.nonzero(linked)
    parts = linked_groups(len(points), rows, near[rows, columns])
    solid = np.bincount(parts)[parts] >= _MIN_PART_POINTS
    if not solid.any():
        return np.zeros(len(points), int)
    return np.asarray(parts[solid][KDTree(points[solid]).query(points)[1]])
