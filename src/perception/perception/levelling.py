"""Correct a camera's calibration by a table whose place is known exactly."""

import numpy as np
from scipy.spatial.transform import Rotation

from robot_core.poses import Array, make_pose

MAX_TILT_RAD, MAX_RISE_M = np.radians(1.5), 0.012


def level(base_from_camera: Array, base_from_table: Array, table_top_m: float) -> Array:
    """The motion of the base frame's points that puts a measured table where it is known to be.

    It undoes the calibration's pitch, roll and height; the table says nothing about the rest.
    A larger disagreement is taken for a table that has changed, and is left alone.
    """
    normal, eye = base_from_table[:3, 2], base_from_camera[:3, 3]
    turn = Rotation.align_vectors([[0, 0, 1]], [normal])[0]
    if turn.magnitude() > MAX_TILT_RAD:
        return np.eye(4)
    about_eye = make_pose(turn.as_matrix(), eye - turn.apply(eye))
    shortfall = table_top_m - (about_eye @ base_from_table)[2, 3]
    # A surface that looks too high may be a mat, so nothing is ever lowered towards it.
    rise = shortfall if 0 < shortfall < MAX_RISE_M else 0.0
    return np.asarray(make_pose(position=[0, 0, rise]) @ about_eye)
