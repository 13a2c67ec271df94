"""What a depth camera does to true depth: noise, flying pixels and holes."""

from dataclasses import dataclass

import cv2
import numpy as np

from robot_core.poses import Array

MAX_RANGE_M = 3.8


@dataclass(frozen=True)
class DepthNoise:
    """The defaults resemble an Azure Kinect."""

    jitter_m: float = 0.0015  # Independent for each pixel, at 1 m.
    ripple_m: float = 0.0004  # Smooth over about ten pixels, at 1 m.
    flying_share: float = 0.15  # Of pixels on an edge.
    edge_hole_share: float = 0.35
    patch_hole_share: float = 0.003  # Of the image, as glare and dark spots cause.
    smear_px: float = 0.0  # Stereo cameras round off corners,
    shadow_px: int = 0  # and see nothing to one side of an edge.

    @classmethod
    def any_camera(cls, rng: np.random.Generator) -> "DepthNoise":
        """A time-of-flight or stereo camera, good or poor."""
        stereo = rng.random() < 0.3
        return cls(
            jitter_m=rng.uniform(0.0003, 0.001) if stereo else rng.uniform(0.0008, 0.0025),
            ripple_m=rng.uniform(0.0005, 0.0018) if stereo else rng.uniform(0, 0.0005),
            flying_share=rng.uniform(0, 0.3),
            edge_hole_share=rng.uniform(0.1, 0.9 if stereo else 0.6),
            patch_hole_share=float(rng.choice([0, 0, 0.01, 0.08])),
            smear_px=rng.uniform(0.5, 2.0) if stereo else 0.0,
            shadow_px=int(rng.integers(8)) if stereo else 0,
        )

    def apply(self, depth: Array, rng: np.random.Generator) -> Array:
        """Noisy float32 depth in whole millimetres' worth of metres, 0 where there is none."""
        window = np.ones((3, 3), np.uint8)
        near, far = cv2.erode(depth, window), cv2.dilate(depth, window)
        edge = far - near > 0.02
        noisy = depth.copy()
        if self.smear_px:
            noisy = cv2.bilateralFilter(noisy, 7, 0.01, self.smear_px)
        luck, blend = rng.random((2, int(edge.sum())))
        flying = near[edge] + blend * (far[edge] - near[edge])
        noisy[edge] = np.where(luck < self.flying_share, flying, noisy[edge])
        error = self.jitter_m * rng.standard_normal(depth.shape, np.float32)
        error += self.ripple_m * _smooth_noise(depth.shape, 10, rng)
        noisy += error * (0.5 + 0.5 * depth)

        noisy[edge] *= luck < 1 - self.edge_hole_share
        if self.shadow_px:
            beside = cv2.erode(depth, np.ones((1, self.shadow_px + 1), np.uint8), anchor=(0, 0))
            noisy[depth - beside > 0.03] = 0
        if self.patch_hole_share:
            patches = _smooth_noise(depth.shape, 12, rng)
            noisy[patches < np.quantile(patches[::8, ::8], self.patch_hole_share)] = 0
        noisy[far > MAX_RANGE_M] = 0
        return np.asarray(np.rint(noisy * 1000) / 1000, dtype=np.float32)


def _smooth_noise(shape: tuple[int, ...], scale_px: int, rng: np.random.Generator) -> Array:
    coarse = rng.standard_normal((shape[0] // scale_px + 1, shape[1] // scale_px + 1), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
