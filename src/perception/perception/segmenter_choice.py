"""The segmenters by name."""

from pathlib import Path

from perception.fastsam import DEFAULT_WEIGHTS, FastSam
from perception.segmenters import DepthSegmenter, Segmenter
from perception.vetted_masks import VettedMasks
from robot_core.errors import InputError


def segmenter_named(name: str, weights: Path | None = None) -> Segmenter:
    if name == "fastsam":
        return VettedMasks(FastSam(weights or DEFAULT_WEIGHTS))
    if name == "depth":
        return DepthSegmenter()
    raise InputError(f"the segmenter must be depth or fastsam, not {name!r}")
