"""Occupied voxels as OctoMap's binary stream, which is how MoveIt takes sensed obstacles."""

import numpy as np

from robot_core.poses import Array

_DEPTH = 16
_OCCUPIED, _HAS_CHILDREN = 0b10, 0b11


def octomap_bytes(centres: Array, voxel_m: float) -> bytes:
    """Inner nodes in depth-first order, each with two bits for each of its eight children."""
    keys = np.floor(centres / voxel_m).astype(np.int64) + (1 << _DEPTH - 1)
    paths = np.zeros(len(keys), np.int64)  # From the root, three bits a level.
    for bit in range(_DEPTH):
        paths |= ((keys >> bit & 1) @ [1, 2, 4]) << 3 * bit
    paths, order, nodes = np.unique(paths), [], []
    for height in range(1, _DEPTH + 1):
        children = (_OCCUPIED if height == 1 else _HAS_CHILDREN) << 2 * (paths & 7)
        paths, firsts = np.unique(paths >> 3, return_index=True)
        nodes.append(np.bitwise_or.reduceat(children, firsts))
        order.append((paths << 3 * height) * _DEPTH - height)  # A parent before its first child.
    return np.concatenate(nodes)[np.concatenate(order).argsort()].astype("<u2").tobytes()
