"""A hand's path as a table, and the files that `pickplay hands` writes it to."""

import json
from array import array
from typing import BinaryIO

import numpy as np

from robot_core.hand_track import HandSample
from robot_core.poses import Array

PATH_FORMAT_VERSION = 1
_CSV_HEADER = (
    "time,tracked,palm_x,palm_y,palm_z,pinch_x,pinch_y,pinch_z,opening,reprojection_px,"
    "format_version"
)


class HandPath:
    """Takes 80 bytes a sample, so an hour at 30 Hz is 9 MB."""

    def __init__(self) -> None:
        self._numbers = array("d")

    def append(self, sample: HandSample) -> None:
        self._numbers.extend([sample.time, sample.tracked, *sample.palm, *sample.pinch])
        self._numbers.extend([sample.opening, sample.reprojection_px])

    def columns(self) -> dict[str, Array]:
        table = self._table()
        return {
            "time": table[:, 0],
            "tracked": table[:, 1].astype(bool),
            "palm": table[:, 2:5],
            "pinch": table[:, 5:8],
            "opening": table[:, 8],
            "reprojection_px": table[:, 9],
        }

    def write(self, file: BinaryIO, suffix: str) -> None:
        """As NumPy's archive for .npz, as JSON for .json, and otherwise as CSV."""
        columns = self.columns()
        if suffix.lower() == ".npz":
            np.savez(file, allow_pickle=False, format_version=PATH_FORMAT_VERSION, **columns)
        elif suffix.lower() == ".json":
            lists = {name: _with_nulls(values) for name, values in columns.items()}
            file.write(json.dumps({"format_version": PATH_FORMAT_VERSION, **lists}).encode())
        else:
            row = f"%.6f,%d,{'%.6f,' * 8}{PATH_FORMAT_VERSION}"
            np.savetxt(file, self._table(), row, header=_CSV_HEADER, comments="")

    def _table(self) -> Array:
        return np.array(self._numbers).reshape(-1, 10).round(6)


def _with_nulls(values: Array) -> list[object]:
    return [None if np.isnan(row).any() else row.tolist() for row in values]
