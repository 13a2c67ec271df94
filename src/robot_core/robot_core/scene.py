"""What perception makes of one view, and the grasps planned on it."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from robot_core.poses import Array, transform

OBSTACLE = 0
SHOWN_GRASPS = 30  # More would hide the scene.


@dataclass(frozen=True)
class TableScene:
    """Everything that stands on the table, in the table's frame: z is the height above it.

    The "base" frame is the camera's own when the camera's pose is unknown.
    """

    base_from_table: Array
    points: Array  # (N, 3) float32, about 4 mm apart
    labels: Array  # (N,) int32: an object's id from 1, or OBSTACLE
    viewpoint: Array  # The camera's position.
    remark: str = ""  # Why something in view is not among the objects.
    time: float = 0.0  # The image's.

    @property
    def object_ids(self) -> list[int]:
        return [int(label) for label in np.unique(self.labels) if label != OBSTACLE]

    def anchor_of(self, object_id: int) -> Array:
        """The object's point nearest to its middle, in the base frame, to find it again by."""
        points = self.points[self.labels == object_id]
        nearest = np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()
        return np.asarray(transform(self.base_from_table, points[nearest, None])[0])


@dataclass(frozen=True)
class Grasp:
    """A pose of the tool centre point: +z approaches, and the fingers slide along y."""

    pose: Array  # base_from_tcp
    width: float  # The opening to approach with, in metres.
    score: float  # The estimated chance of success.
    object_id: int


class Cause(StrEnum):
    """Why a candidate grasp was rejected."""

    COLLISION = "collision"  # The hand would hit the cloud.
    TABLE = "table"
    WIDTH = "width"  # The object does not fit between the fingers there.
    EMPTY = "empty"  # Nothing that the camera saw is between the fingers.
    REACH = "reach"  # The arm cannot get there.
    REPEAT = "repeat"  # A grasp like it has just failed.


@dataclass(frozen=True)
class GraspPlan:
    grasps: list[Grasp]  # Best first.
    rejected: Counter[Cause] = field(default_factory=Counter)
    reason: str = ""  # Why there is no grasp.


def explain_rejections(rejected: Counter[Cause]) -> str:
    counts = ", ".join(f"{cause} {rejected[cause]}" for cause in Cause)
    return f"all {rejected.total()} candidates were rejected: {counts}"


@dataclass(frozen=True)
class Target:
    """One object, named by exactly one of these."""

    object_id: int | None = None
    pixel: tuple[int, int] | None = None  # Column and row.
    mask: Array | None = None  # Not zero on the object.
    point: Array | None = None  # On or near it, in the base frame.
    box: tuple[int, int, int, int] | None = None  # Left, top, right and bottom, in pixels.
