"""Check sampled grasps against the cloud and the table, and choose their openings."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from gdn_grasping.object_cloud import ObjectCloud
from robot_core import hand, hand_fit
from robot_core.poses import Array
from robot_core.scene import Cause

MIN_TABLE_CLEARANCE_M = 0.001
MIN_ENCLOSED_POINTS = 3


class Origin(StrEnum):
    """What proposed a grasp. One that saw more than this view succeeds more often."""

    THIS_VIEW = "this view"
    OTHER_VIEW = "other view"
    MESH = "mesh"


@dataclass(frozen=True)
class Candidates:
    poses: Array  # (N, 4, 4) in the object's frame
    widths: Array
    finger_room: Array  # Clearances in metres; negative for a hit.
    body_room: Array
    table_room: Array
    enclosed: Array  # The number of the object's points between the pads.

    @classmethod
    def fit(cls, poses: Array, cloud: ObjectCloud) -> "Candidates":
        widths, finger_room, body_room, enclosed = hand_fit.fit_openings(
            poses.astype(float), cloud.points, cloud.is_own
        )
        table_room = hand.table_clearance(cloud.table_from_object @ poses)
        return cls(poses, widths, finger_room, body_room, table_room, enclosed)

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, chosen: Array) -> "Candidates":
        return Candidates(**{name: values[chosen] for name, values in vars(self).items()})

    @property
    def valid(self) -> Array:
        return np.asarray(
            (self.table_room >= MIN_TABLE_CLEARANCE_M)
            & (np.minimum(self.finger_room, self.body_room) > 0)
            & (self.enclosed >= MIN_ENCLOSED_POINTS)
        )

    def rejections(self, cloud: ObjectCloud) -> Counter[Cause]:
        """One cause for each candidate that is not valid."""
        rest = self[~self.valid]
        own_room = rest.finger_room
        if cloud.own < len(cloud.points):
            own = cloud.points[: cloud.own], cloud.is_own[: cloud.own]
            own_room = hand_fit.fit_openings(rest.poses, *own)[1]
        tests = {
            Cause.WIDTH: own_room <= 0,
            Cause.TABLE: rest.table_room < MIN_TABLE_CLEARANCE_M,
            Cause.COLLISION: np.minimum(rest.finger_room, rest.body_room) <= 0,
        }
        return Counter(map(Cause, np.select(list(tests.values()), list(tests), Cause.EMPTY)))

    def fit_numbers(self, origin: Origin = Origin.THIS_VIEW) -> Array:
        """The scorer's input besides the hand view, each of about unit size."""
        columns = [
            (self.widths - hand.MAX_OPENING_M) / 0.02,
            self.finger_room / 0.004,
            self.body_room / 0.004,
            np.minimum(self.table_room, hand_fit.AMPLE_CLEARANCE_M) / 0.003,
            np.log1p(self.enclosed) / 2,
            np.minimum(self.enclosed, 20) / 10,
            np.full(len(self), origin == Origin.OTHER_VIEW),
            np.full(len(self), origin == Origin.MESH),
        ]
        return np.stack(columns, axis=1, dtype=np.float32)
