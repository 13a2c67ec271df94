"""All that a recording keeps and a policy sees at one step."""

from dataclasses import dataclass

from robot_core.poses import Array


@dataclass(frozen=True)
class Views:
    time: float
    images: dict[str, Array]  # The newest RGB image of each camera, at any resolution.
    stamps: dict[str, float]  # When each was taken.


@dataclass(frozen=True)
class Senses(Views):
    base_from_tcp: Array
    joints: Array
    opening: float
    joint_stamp: float = 0.0
