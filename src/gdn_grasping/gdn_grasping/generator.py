"""Sampling grasps for clouds with the trained denoiser."""

import numpy as np

from gdn_grasping import diffusion
from gdn_grasping.diffusion import Guide, Poses, Sampler
from gdn_grasping.hand_view import hand_view
from gdn_grasping.object_cloud import POSITION_UNIT_M, ObjectCloud
from robot_core.poses import Array, make_pose
from robot_core.runtime import Network


def in_metres(poses: Poses) -> Array:
    return make_pose(poses.rotations, poses.positions * POSITION_UNIT_M)


def pose_numbers(poses: Poses) -> Array:
    return np.hstack([poses.rotations.reshape(-1, 9), poses.positions], dtype=np.float32)


def generate(
    encode: Network,
    correct: Network,
    clouds: list[ObjectCloud],
    count: int,
    rng: np.random.Generator,
    sampler: Sampler = Sampler.DDIM,
    guide: Guide | None = None,
) -> Array:
    """Sample `count` grasps on each cloud, as poses (clouds, count, 4, 4) in its frame."""
    sparse = [cloud.sparse for cloud in clouds]
    partial = np.stack([cloud.partial_cloud() for cloud in clouds]) / POSITION_UNIT_M
    embeddings = encode(partial)[0][:, None]

    def denoise(anchors: Poses, step: int) -> Array:
        # At the last step of the schedule all anchors coincide, so one serves for its cloud.
        alike = count if step == diffusion.STEPS else 1
        anchors = Poses(anchors.rotations[::alike], anchors.positions[::alike])
        poses = in_metres(anchors).reshape(len(clouds), -1, 4, 4)
        views = np.stack(list(map(hand_view, poses, sparse)))
        steps = np.full(views.shape[:2], step, np.float32)
        numbers = pose_numbers(anchors).reshape(*steps.shape, -1)
        [corrections] = correct(embeddings, views, numbers, steps)
        return np.repeat(corrections.reshape(-1, 6), alike, axis=0)

    sampled = diffusion.sample(denoise, len(clouds) * count, rng, sampler, guide)
    return in_metres(sampled).reshape(len(clouds), count, 4, 4)
