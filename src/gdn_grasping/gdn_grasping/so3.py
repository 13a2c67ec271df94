"""Batches of rotations: Exp, Log and the isotropic Gaussian on SO(3).

Compiled, because sampling makes some hundred calls on small batches, where SciPy's overhead
would cost more than the network.
"""

from functools import cache

import numpy as np
from numba import njit

from robot_core.poses import Array, unit


@njit(cache=True)
def exp(vectors: Array) -> Array:
    """Rotation vectors (N, 3) to matrices (N, 3, 3)."""
    matrices = np.empty((len(vectors), 3, 3))
    for n in range(len(vectors)):
        x, y, z = vectors[n]
        angle = np.sqrt(x * x + y * y + z * z)
        sine, versine = np.sinc(angle / np.pi), 0.5 * np.sinc(angle / (2 * np.pi)) ** 2
        for i in range(3):
            j, k = (i + 1) % 3, (i + 2) % 3
            shared = versine * vectors[n, i] * vectors[n, j]
            matrices[n, i, i] = np.cos(angle) + versine * vectors[n, i] ** 2
            matrices[n, i, j] = shared - sine * vectors[n, k]
            matrices[n, j, i] = shared + sine * vectors[n, k]
    return matrices


@njit(cache=True)
def log(matrices: Array) -> Array:
    """Matrices (N, 3, 3) to rotation vectors (N, 3) of length at most pi."""
    vectors = np.empty((len(matrices), 3))
    for n in range(len(matrices)):
        m, v = matrices[n], vectors[n]
        # An unnormalised quaternion (w, v), built on its largest part so that nothing cancels.
        trace = m[0, 0] + m[1, 1] + m[2, 2]
        i = 0 if m[0, 0] >= max(m[1, 1], m[2, 2]) else 1 if m[1, 1] >= m[2, 2] else 2
        j, k = (i + 1) % 3, (i + 2) % 3
        if trace >= m[i, i]:
            w = 1 + trace
            v[0], v[1], v[2] = m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1]
        else:
            w = m[k, j] - m[j, k]
            v[i], v[j], v[k] = 1 - trace + 2 * m[i, i], m[i, j] + m[j, i], m[i, k] + m[k, i]
        length = np.sqrt(v[0] ** 2 + v[1] ** 2 + v[2] ** 2)
        if length > 0:
            v *= np.copysign(2 * np.arctan2(length, abs(w)) / length, w)
    return vectors


def shrink(matrices: Array, factors: Array) -> Array:
    """Move along the geodesic from the identity (factor 0) to each rotation (factor 1)."""
    return np.asarray(exp(log(matrices) * factors))


def angle_density(angles: Array, sigma: float) -> Array:
    """Density of the rotation angle on [0, pi] under the isotropic Gaussian.

    This is the heat kernel, scaled so that a small `sigma` is the deviation about each axis.
    Its sum over windings needs three terms for `sigma` up to 1.5.
    """
    wound = angles[..., None] + 2 * np.pi * np.array([-1, 0, 1])
    terms = [-1, 1, -1] * wound * np.exp(-(wound**2) / (2 * sigma**2))
    scale = np.sqrt(8 / np.pi) / sigma**3 * np.exp(sigma**2 / 8)
    return np.asarray(scale * np.sin(angles / 2) * terms.sum(axis=-1))


@cache
def _angle_table(sigma: float) -> tuple[Array, Array]:
    angles = np.linspace(0, min(np.pi, 7 * sigma), 512)
    density = angle_density(angles, sigma)
    cumulative = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return cumulative / cumulative[-1], angles


def sample_gaussian(sigmas: Array, rng: np.random.Generator) -> Array:
    """Rotation vectors (N, 3) from the isotropic Gaussian, one for each of `sigmas` (N,)."""
    angles = rng.random(len(sigmas))
    for sigma in np.unique(sigmas):
        chosen = sigmas == sigma
        angles[chosen] = np.interp(angles[chosen], *_angle_table(float(sigma)))
    return np.asarray(unit(rng.normal(size=(len(sigmas), 3))) * angles[:, None])
