"""One file for each way to say which points belong to which object, named as `segmenter`.

It defines `make(weights)`, which gives a `Segmenter`, and `DEFAULT_WEIGHTS` if it needs a file.
"""

from pathlib import Path
from typing import Protocol

from robot_core.errors import InputError
from robot_core.frames import Frame
from robot_core.plugins import plugin
from robot_core.poses import Array


class Segmenter(Protocol):
    def segment(self, frame: Frame, points: Array, camera_from_table: Array) -> Array:
        """A positive group number, or OBSTACLE, for each of the points (N, 3) above the table."""
        ...


def segmenter_named(name: str, weights: Path | None = None) -> Segmenter:
    segmenter: Segmenter = plugin(__name__, name, "segmenter").make(weights_of(name, weights))
    return segmenter


def weights_of(name: str, given: Path | None) -> Path | None:
    """None if it needs none. Given a name that is no file, a library might download one."""
    default = getattr(plugin(__name__, name, "segmenter"), "DEFAULT_WEIGHTS", None)
    if default is None:
        return None
    if not (weights := Path(given or default).expanduser().absolute()).is_file():
        raise InputError(f"{name}'s weights are not at {weights}; docs/hardware.md gets them")
    return weights
