"""MediaPipe's palm detector and hand landmark network, run from its own model files.

MediaPipe's graph would choose where to look by itself. Running the networks directly lets the
other camera have a say.
"""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from scipy.special import expit

from perception.hands.landmarks import Detection, Region
from perception.hands.quantising import quantised
from robot_core.poses import Array

type Model = Literal["lite", "full"]

_MIN_PALM_SCORE = 0.4
_SAME_PALM = 0.6  # Boxes whose centres are within this share of a side show one palm.


class _Network:
    """Not to be shared between threads."""

    def __init__(self, model: str, border: int) -> None:
        self._interpreter = Interpreter(model_content=_content(model), num_threads=1)
        self._interpreter.allocate_tensors()
        (image,) = self._interpreter.get_input_details()
        self._input, self._border = self._interpreter.tensor(image["index"]), border
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.size = int(image["shape"][1])

    def run(self, rgb: Array, region: Region) -> list[Array]:
        crop = region.crop(rgb, self.size, self._border)
        np.multiply(crop, np.float32(1 / 255), out=self._input()[0])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


class PalmDetector:
    def __init__(self) -> None:
        self._network = _Network("palm_detection/palm_detection_full", cv2.BORDER_CONSTANT)
        self._anchors = np.concatenate([_anchor_grid(24, 2), _anchor_grid(12, 6)])

    def find(self, rgb: Array, within: Region, most: int) -> list[Region]:
        """Where to look for hands, the likeliest first."""
        boxes, logits = self._network.run(rgb, within)
        scores = expit(logits[:, 0])
        likely = scores > _MIN_PALM_SCORE
        # Each row: the box's centre and size, then key points, of which 0 and 2 give direction.
        rows, scores = boxes[likely].reshape(-1, 9, 2) / self._network.size, scores[likely]
        sides = rows[:, 1].max(1) * within.side
        points = within.to_image(rows[:, [0, 2, 4]] + self._anchors[likely, None])
        regions: list[Region] = []
        while scores.any() and len(regions) < most:
            best = scores.argmax()
            apart = np.linalg.norm(points[:, 0] - points[best, 0], axis=1)
            weights = scores * (apart <= _SAME_PALM * abs(sides[best]))
            center, wrist, knuckle = np.average(points, 0, weights)
            side = float(np.average(sides, 0, weights))
            regions.append(Region.around_palm(center, side, knuckle - wrist))
            scores = scores - weights
        return regions


class LandmarkNetwork:
    """The full model takes longer than the lite one, for somewhat steadier fingers."""

    def __init__(self, model: Model = "lite") -> None:
        self._network = _Network(f"hand_landmark/hand_landmark_{model}", cv2.BORDER_REPLICATE)

    def read(self, rgb: Array, region: Region) -> Detection:
        """The hand in this region. Its presence is low if there is none."""
        points, presence, rightness, _ = self._network.run(rgb, region)
        pixels = region.to_image(points.reshape(21, 3)[:, :2] / self._network.size)
        return Detection(pixels, float(presence[0]), float(rightness[0]))


@cache
def _content(model: str) -> bytes:
    # Importing mediapipe would take a second, and load matplotlib.
    path = distribution("mediapipe").locate_file(f"mediapipe/modules/{model}.tflite")
    return quantised(Path(str(path)).read_bytes())


def _anchor_grid(cells: int, per_cell: int) -> Array:
    rows, columns = np.mgrid[:cells, :cells]
    centers = (np.stack([columns, rows], axis=-1).reshape(-1, 2) + 0.5) / cells
    return np.repeat(centers, per_cell, axis=0)
