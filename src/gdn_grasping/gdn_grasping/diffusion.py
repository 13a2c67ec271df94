"""Denoising diffusion on SO(3) x R^3 (Carvalho et al., 2024).

Step i shrinks a pose towards the identity by sqrt(alpha_bar), then adds isotropic Gaussian noise
of scale sqrt(1 - alpha_bar) to its rotation and its position.

The network does not output that noise directly. Shrinking the noisy pose once more gives the
*anchor*, the best guess without looking at the object, and the network outputs the *correction*
from there to the clean pose. The noise follows from it exactly, and no step has to divide by a
vanishing alpha_bar.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from gdn_grasping import so3
from robot_core.poses import Array

STEPS = 100
# Closer together towards the end, where millimetres are settled.
DDIM_STEPS = (100, 70, 45, 26, 13, 5)


class Sampler(StrEnum):
    DDIM = "ddim"
    DDPM = "ddpm"


class Poses(NamedTuple):
    rotations: Array  # (N, 3, 3)
    positions: Array  # (N, 3), in units in which the data spreads by about 1


type Denoiser = Callable[[Poses, int], Array]  # Anchors and the step, to corrections (N, 6).
type Guide = Callable[[Poses, int], Poses]  # Adjusts the estimate of the clean poses.


def _cosine_schedule() -> Array:
    curve = np.cos((np.arange(STEPS + 1) / STEPS + 0.008) / 1.008 * np.pi / 2) ** 2
    return np.asarray(curve / curve[0])


ALPHA_BAR = _cosine_schedule()
SIGNAL, SIGMA = np.sqrt(ALPHA_BAR), np.sqrt(1 - ALPHA_BAR)


def _shrink(poses: Poses, steps: Array | int) -> Poses:
    signal = np.reshape(SIGNAL[steps], (-1, 1))
    return Poses(so3.shrink(poses.rotations, signal), signal * poses.positions)


def _disturb(poses: Poses, sigmas: Array, rng: np.random.Generator) -> Poses:
    turns = so3.exp(so3.sample_gaussian(sigmas, rng))
    shifts = sigmas[:, None] * rng.normal(size=poses.positions.shape)
    return Poses(turns @ poses.rotations, poses.positions + shifts)


def add_noise(clean: Poses, steps: Array, rng: np.random.Generator) -> Poses:
    """The forward process, to one step (1 to STEPS) for each pose."""
    return _disturb(_shrink(clean, steps), SIGMA[steps], rng)


def training_pair(clean: Poses, steps: Array, rng: np.random.Generator) -> tuple[Poses, Array]:
    """Anchors, and the corrections (N, 6) in their own frames that lead back to `clean`."""
    anchors = _shrink(add_noise(clean, steps, rng), steps)
    back = anchors.rotations.transpose(0, 2, 1)
    shift = (back @ (clean.positions - anchors.positions)[..., None])[..., 0]
    return anchors, np.hstack([shift, so3.log(back @ clean.rotations)]) / SIGMA[steps, None]


def corrected(anchors: Poses, motions: Array) -> Poses:
    """Move each pose by a shift and a rotation vector (N, 6), both in its own frame."""
    shifts = (anchors.rotations @ motions[:, :3, None])[..., 0]
    turns = so3.exp(np.ascontiguousarray(motions[:, 3:]))
    return Poses(anchors.rotations @ turns, anchors.positions + shifts)


def sample(
    denoise: Denoiser,
    count: int,
    rng: np.random.Generator,
    sampler: Sampler = Sampler.DDIM,
    guide: Guide | None = None,
) -> Poses:
    steps = DDIM_STEPS if sampler == Sampler.DDIM else tuple(range(STEPS, 0, -1))
    # The forward process ends in this Gaussian, which is far from uniform on SO(3).
    identity = Poses(np.tile(np.eye(3), (count, 1, 1)), np.zeros((count, 3)))
    poses = _disturb(identity, np.full(count, SIGMA[STEPS]), rng)
    for step, following in zip(steps, (*steps[1:], 0), strict=True):
        anchors = _shrink(poses, step)
        clean = corrected(anchors, SIGMA[step] * denoise(anchors, step))
        if guide is not None:
            clean = guide(clean, step)
        if following:
            poses = _step_back(poses, clean, step, following, sampler, rng)
    return clean


def _step_back(
    noisy: Poses,
    clean: Poses,
    step: int,
    following: int,
    sampler: Sampler,
    rng: np.random.Generator,
) -> Poses:
    """Keep part of the implied noise. DDPM draws the rest afresh; DDIM draws none."""
    fresh = 0.0
    if sampler == Sampler.DDPM:
        fresh = SIGMA[following] / SIGMA[step] * np.sqrt(1 - ALPHA_BAR[step] / ALPHA_BAR[following])
    kept = np.sqrt(max(SIGMA[following] ** 2 - fresh**2, 0)) / SIGMA[step]
    before, after = _shrink(clean, step), _shrink(clean, following)
    turns = so3.shrink(noisy.rotations @ before.rotations.transpose(0, 2, 1), np.full((1, 1), kept))
    shifts = kept * (noisy.positions - before.positions)
    mean = Poses(turns @ after.rotations, after.positions + shifts)
    return _disturb(mean, np.full(len(shifts), fresh), rng) if fresh else mean
