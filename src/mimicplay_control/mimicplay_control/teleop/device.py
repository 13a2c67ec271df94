"""What every input device offers."""

from dataclasses import dataclass
from typing import Protocol

from robot_core.poses import Array

MAX_INPUT_AGE_S = 0.25


@dataclass(frozen=True)
class Steering:
    move: Array  # The first six numbers of an action.
    grip: bool | None = None  # None keeps it as it is.
    toggles_grip: bool = False


class Device(Protocol):
    def read(self, now: float, base_from_tcp: Array) -> Steering | None:
        """None unless a person is driving at this moment."""
        ...
