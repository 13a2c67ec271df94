"""Candidate grasps from true geometry: pairs of surface points that face away from each other."""

import numpy as np

from robot_core import hand, hand_fit
from robot_core.poses import Array, make_pose, rotation_with_z, unit

_SEEDS, _MAX_CHECKED = 400, 250
_MAX_TILT_RAD = np.radians(80)  # From straight down.


def antipodal_grasps(
    points: Array, normals: Array, scene_points: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Poses (N, 4, 4) and openings, in random order, that touch nothing on the way in.

    Args:
        points: One object's surface, on a table at z = 0.
        normals: Its outward normals.
        scene_points: The surfaces of every object, this one included.
        rng: The source of randomness.
    """
    first, second = _facing_pairs(points.astype(np.float32), normals.astype(np.float32), rng)
    first, second = np.repeat(first, 2), np.repeat(second, 2)
    count = len(first)
    closing = unit(normals[first] - normals[second])
    # A level hand reaches lowest, which flat objects need.
    closing[(abs(closing[:, 2]) < 0.6) & (rng.random(count) < 0.6), 2] = 0
    closing = unit(closing)
    approach = [0, 0, -1] + rng.normal(size=(count, 3)) * rng.choice([0.1, 0.35, 1.0], (count, 1))
    approach = unit(approach - closing * (approach * closing).sum(axis=1, keepdims=True))
    centres = (points[first] + points[second]) / 2
    depths = rng.uniform(-0.002, 0.018, (count, 1))
    poses = make_pose(rotation_with_z(approach, closing), centres + depths * approach)
    poses = poses[-approach[:, 2] > np.cos(_MAX_TILT_RAD)]

    shortfall = np.maximum(rng.uniform(0.002, 0.006, len(poses)) - hand.table_clearance(poses), 0)
    poses[:, 2, 3] += shortfall
    poses = rng.permutation(poses[shortfall < 0.025])[:_MAX_CHECKED]
    everything = np.ones(len(scene_points), bool)
    widths, finger_room, body_room, enclosed = hand_fit.fit_openings(
        poses, scene_points, everything
    )
    free = np.flatnonzero((np.minimum(finger_room, body_room) > 0.0005) & (enclosed > 0))
    return poses[free], widths[free]


def _facing_pairs(points: Array, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    seeds = rng.integers(len(points), size=_SEEDS)
    inward = -normals[seeds]
    along = inward @ points.T - (inward * points[seeds]).sum(axis=1, keepdims=True)
    squares = (points**2).sum(axis=1)
    apart_squared = squares[seeds, None] + squares - 2 * points[seeds] @ points.T
    facing = (
        (along > 0.001)
        & (along < hand.MAX_OPENING_M - 0.002)
        & (apart_squared - along**2 < (0.005 + 0.12 * along) ** 2)
        & (inward @ normals.T > 0.7)
    )
    partners = (facing * rng.random(facing.shape, np.float32)).argmax(axis=1)
    found = facing.any(axis=1)
    return seeds[found], partners[found]
