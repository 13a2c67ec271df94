"""FastSAM's masks, through ultralytics. It is an extra, because its licence is AGPL-3.0."""

import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import numpy as np
import PIL.Image

from perception.vetted_masks import VettedMasks
from robot_core.errors import InputError
from robot_core.poses import Array

DEFAULT_WEIGHTS = Path("~/.cache/pickplay/FastSAM-s.pt")
_MAX_MASKS, _MIN_CONFIDENCE, _MAX_OVERLAP = 60, 0.3, 0.8
# Read when ultralytics is imported: no analytics, no installs, and no code run from a checkpoint.
_SETTINGS = {
    "YOLO_OFFLINE": "true",
    "YOLO_AUTOINSTALL": "false",
    "YOLO_VERBOSE": "false",
    "ULTRALYTICS_SAFE_LOAD": "true",
}


def import_ultralytics() -> None:
    os.environ.update(_SETTINGS, YOLO_CONFIG_DIR=str(DEFAULT_WEIGHTS.expanduser().parent))
    pillows_open = PIL.Image.open
    with suppress(ImportError):  # Its first use says what is missing.
        import_module("ultralytics")
    PIL.Image.open = pillows_open  # Its own answers a damaged image by importing a plugin.


class FastSam:
    def __init__(self, weights: Path) -> None:
        import_ultralytics()
        try:
            from ultralytics.models.fastsam import FastSAM
        except ImportError as error:
            raise InputError(f"FastSAM needs Pickplay's fastsam extra: {error}") from None
        try:
            self.model = FastSAM(weights)
        except Exception as error:  # Torch and ultralytics raise many kinds for a bad file.
            raise InputError(f"{weights} is not a FastSAM checkpoint: {error}") from None
        if self.model.task != "segment":
            raise InputError(f"{weights} is not a FastSAM checkpoint: it gives no masks")

    def __call__(self, rgb: Array) -> Array:
        """Everything in view, as (masks, height, width) in the image's own pixels."""
        [found] = self.model.predict(
            np.ascontiguousarray(rgb[..., ::-1]),
            imgsz=640,
            conf=_MIN_CONFIDENCE,
            iou=_MAX_OVERLAP,
            max_det=_MAX_MASKS,
            retina_masks=True,  # Or they keep the network's size, and its padding.
            verbose=False,
            save=False,
        )
        if found.masks is None:
            return np.zeros((0, *rgb.shape[:2]), bool)
        return np.asarray(found.masks.cpu().numpy().data, bool)


def make(weights: Path) -> VettedMasks:
    return VettedMasks(FastSam(weights))
