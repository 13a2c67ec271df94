"""One object and its surroundings, in the frame in which the networks work."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gdn_grasping.shadows import Shadows
from robot_core.poses import Array, invert, make_pose, rotation_with_z, transform
from robot_core.scene import TableScene

OBJECT_POINTS, NEIGHBOUR_POINTS = 1024, 512
POSITION_UNIT_M = 0.05  # The diffusion's unit of length.
_NEAR_M, _SWEPT_M = 0.10, 0.38  # How far neighbours inform a grasp, and can touch the hand.
_DOWN = np.array([0, 0, -1.0])


@dataclass(frozen=True)
class ObjectCloud:
    """Centred on the object, with z down and the camera on the side of y.

    The identity pose is therefore a grasp from straight above.
    """

    table_from_object: Array
    points: Array  # (N, 3) float32: the object's own, then neighbours, then farther obstacles
    own: int  # How many are the object's,
    near: int  # and how many are the object's or a neighbour's.
    viewpoint: Array

    @classmethod
    def cut_from(cls, scene: TableScene, object_id: int, rng: np.random.Generator) -> "ObjectCloud":
        mine = scene.labels == object_id
        own, others = scene.points[mine], scene.points[~mine]
        low, high = own.min(axis=0), own.max(axis=0)
        centre = (low + high) / 2
        to_camera = scene.viewpoint - centre + 1e-6
        table_from_object = make_pose(rotation_with_z(_DOWN, to_camera), centre)
        gap = np.linalg.norm(others - others.clip(low, high), axis=1)
        near, far = others[gap < _NEAR_M], others[(gap >= _NEAR_M) & (gap < _SWEPT_M)]
        # Shuffled, so that the first so many are a fair sample.
        points = np.vstack([part[rng.permutation(len(part))] for part in (own, near)] + [far])
        object_from_table = invert(table_from_object)
        viewpoint = transform(object_from_table, scene.viewpoint[None])[0]
        points = transform(object_from_table, points)
        return cls(table_from_object, points, len(own), len(own) + len(near), viewpoint)

    @property
    def table_z(self) -> float:
        """Where the table is along this frame's z."""
        return float(self.table_from_object[2, 3])

    @property
    def is_own(self) -> Array:
        return np.arange(len(self.points)) < self.own

    @cached_property
    def axes(self) -> Array:
        """The object's and its neighbours' points as columns, as the kernels want them."""
        return np.ascontiguousarray(self.points[: self.near].T)

    @cached_property
    def shadows(self) -> Shadows:
        return Shadows(self.points[: self.near], self.viewpoint)

    def partial_cloud(self) -> Array:
        """Exactly OBJECT_POINTS of the object's points, repeated if it has fewer."""
        return np.resize(self.points[: self.own], (OBJECT_POINTS, 3))

    @cached_property
    def sparse(self) -> "ObjectCloud":
        """What the denoiser sees: the partial cloud and a sample of the neighbours."""
        own = self.points[: self.own][:OBJECT_POINTS]
        points = np.vstack([own, self.points[self.own : self.near][:NEIGHBOUR_POINTS]])
        return ObjectCloud(self.table_from_object, points, len(own), len(points), self.viewpoint)
