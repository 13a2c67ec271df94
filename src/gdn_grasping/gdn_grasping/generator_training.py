"""What the denoiser learns: the way back to grasps that held."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from gdn_grasping import diffusion, so3
from gdn_grasping.diffusion import Poses
from gdn_grasping.examples import Example, ExampleSet
from gdn_grasping.generator import in_metres, pose_numbers
from gdn_grasping.hand_view import hand_view
from gdn_grasping.object_cloud import POSITION_UNIT_M, ObjectCloud
from robot_core.errors import InputError
from robot_core.poses import Array, make_pose

CLOUDS_PER_BATCH, GRASPS_PER_CLOUD = 96, 24
_MIRROR = np.array([-1.0, 1, 1])
_HALF_TURN = np.array([-1.0, -1, 1])  # About the approach, which leaves the hand as it was.


@dataclass(frozen=True)
class _Target:
    cloud: ObjectCloud
    poses: Array


class GeneratorObjective:
    def __init__(self, data: ExampleSet, keep: Callable[[Example], Array] | None = None) -> None:
        """`keep` chooses an example's grasps to learn from; by default, all that held."""
        self.fingerprint = data.fingerprint
        self._train, self._validation = (
            [
                _Target(example.cloud.sparse, example.poses[chosen])
                for example in examples
                if (chosen := keep(example) if keep else example.held).any()
            ]
            for examples in (data.train, data.validation)
        )
        if not self._train:
            raise InputError("no grasp in the data held, so there is nothing to learn from")
        self._validation = self._validation or self._train[:1]

    def batch(self, rng: np.random.Generator, validation: bool) -> Sequence[Array]:
        pool = self._validation if validation else self._train
        targets = [pool[i] for i in rng.integers(len(pool), size=CLOUDS_PER_BATCH)]
        shape = (CLOUDS_PER_BATCH, GRASPS_PER_CLOUD)
        stored = np.stack([t.poses[rng.integers(len(t.poses), size=shape[1])] for t in targets])

        # Turn each scene a little about the vertical, and mirror half of them.
        headings = rng.normal(0, 0.2, (CLOUDS_PER_BATCH, 1)) * [0, 0, 1]
        mirrors = np.where(rng.random((CLOUDS_PER_BATCH, 1, 1)) < 0.5, _MIRROR, 1)
        stored_from_seen = make_pose(so3.exp(headings) * mirrors)[:, None]
        seen = stored_from_seen.swapaxes(-1, -2) @ stored
        rotations = (seen[..., :3, :3] * mirrors[:, None]).reshape(-1, 3, 3)
        # Of the hand's two equal orientations, learn the one nearer to the identity.
        rotations[rotations[:, 0, 0] + rotations[:, 1, 1] < 0] *= _HALF_TURN
        clean = Poses(rotations, seen[..., :3, 3].reshape(-1, 3) / POSITION_UNIT_M)

        # The late steps decide the precision, so they get more of the training.
        steps = 1 + (diffusion.STEPS * rng.random(len(rotations)) ** 1.4).astype(np.int64)
        anchors, corrections = diffusion.training_pair(clean, steps, rng)
        stored_anchors = stored_from_seen @ in_metres(anchors).reshape(*shape, 4, 4)
        views = [
            hand_view(poses, t.cloud) for poses, t in zip(stored_anchors, targets, strict=True)
        ]
        clouds = np.stack([target.cloud.partial_cloud() for target in targets])
        return (
            clouds @ (stored_from_seen[:, 0, :3, :3] / POSITION_UNIT_M).astype(np.float32),
            np.stack(views),
            pose_numbers(anchors).reshape(*shape, -1),
            steps.reshape(shape),
            corrections.astype(np.float32).reshape(*shape, 6),
        )

    def loss(self, model: Callable[..., Tensor], batch: Sequence[Tensor]) -> Tensor:
        *inputs, corrections = batch
        return (model(*inputs) - corrections).square().mean()
