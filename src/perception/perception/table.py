"""Find the table in a cloud, at whatever height it is."""

from dataclasses import dataclass

import cv2
import numpy as np
import open3d as o3d

from perception.cloud import as_open3d
from robot_core.errors import PerceptionError
from robot_core.poses import Array, invert, make_pose, rotation_with_z, transform

MAX_TILT_RAD = np.radians(15)
# Smaller planes are the tops of boxes, unless there is nothing larger.
_MIN_AREA_M2 = 0.12
_INLIER_M = 0.006
_SAMPLES, _VOTES, _MAX_PLANES = 4000, 500, 5


@dataclass(frozen=True)
class Table:
    camera_from_table: Array  # z is the normal, towards the camera's side.
    outline: Array  # (K, 2) convex, anticlockwise, in the table's frame
    surface: Array  # (N, 2) some of the points seen on it
    roughness_m: float  # Standard deviation of the table's own points.

    @property
    def floor_m(self) -> float:
        """The least height at which a point is surely not the table's own."""
        return max(0.003, 4 * self.roughness_m)

    @property
    def area_m2(self) -> float:
        return float(cv2.contourArea(self.outline))

    def covers(self, points: Array, margin_m: float) -> Array:
        """Which points of the table's frame lie over it, or at most `margin_m` beyond an edge."""
        edges = np.roll(self.outline, -1, axis=0) - self.outline
        outward = edges[:, ::-1] * [1, -1] / np.linalg.norm(edges, axis=1, keepdims=True)
        beyond = points[:, :2] @ outward.T - (self.outline * outward).sum(axis=1)
        return np.asarray((beyond < margin_m).all(axis=1))


def find_table(points: Array, up: Array | None) -> Table:
    """The dominant level plane.

    Args:
        points: A cloud (N, 3) in the optical frame.
        up: The vertical in that frame, where the camera's pose is known.
    """
    if len(points) < _VOTES:
        raise PerceptionError(f"no table found: only {len(points)} usable depth points")
    rng = np.random.default_rng(0)
    sample = points[rng.integers(len(points), size=_SAMPLES)]
    # Near, central points count most, so that a floor or a wall does not outvote the table.
    weights = sample[:, 2] ** 2 / (sample.astype(float) ** 2).sum(axis=1) ** 2.5
    voters = sample[rng.choice(_SAMPLES, _VOTES, p=weights / weights.sum())]
    level: list[Table] = []
    tilts: list[float] = []
    o3d.utility.random.seed(0)
    while len(voters) > _VOTES // 10 and len(tilts) < _MAX_PLANES:
        plane, inliers = as_open3d(voters).segment_plane(_INLIER_M, 3, 200, 0.9999)
        if len(inliers) < _VOTES // 20:
            break
        voters = np.delete(voters, inliers, axis=0)
        table = _refine(sample, np.asarray(plane))
        normal = table.camera_from_table[:3, 2]
        tilts.append(0.0 if up is None else np.arccos(np.clip(normal @ up, -1, 1)))
        if tilts[-1] < MAX_TILT_RAD:
            if table.area_m2 > _MIN_AREA_M2:
                return table
            level.append(table)
    if level:
        return max(level, key=lambda table: table.area_m2)
    if tilts:
        raise PerceptionError(
            f"no level table found: by the camera pose, the largest plane is tilted "
            f"{np.degrees(tilts[0]):.0f} degrees; the pose must be base from optical camera"
        )
    raise PerceptionError("no table found: the depth image shows no large plane")


def _refine(points: Array, plane: Array) -> Table:
    normal, offset, band = plane[:3], plane[3], _INLIER_M
    for _ in range(3):
        inliers = points[abs(points @ normal + offset) < band].astype(float)
        centre = inliers.mean(axis=0)
        normal = np.linalg.eigh((inliers - centre).T @ (inliers - centre))[1][:, 0]
        normal = normal if normal @ centre < 0 else -normal
        offset = -normal @ centre
        roughness = 1.48 * float(np.median(abs(inliers @ normal + offset)))
        band = float(np.clip(3 * roughness, 0.002, 0.012))
    across = np.eye(3)[abs(normal).argmin()]
    camera_from_table = make_pose(rotation_with_z(normal, across), centre)
    flat = transform(invert(camera_from_table), inliers)[:, :2].astype(np.float32)
    outline = cv2.approxPolyDP(cv2.convexHull(flat), 0.005, closed=True)[:, 0]
    return Table(camera_from_table, outline, flat, roughness)
