"""The stereo clip of TemugeB/handpose3d, for the tests and the speed benchmark."""

from pathlib import Path

import numpy as np

from robot_core.camera import Camera
from robot_core.poses import invert, make_pose
from robot_core.stereo import PosedCamera, StereoCalibration


def real_clip(data: Path) -> tuple[Path, Path, StereoCalibration]:
    """Both videos and their calibration, whose unit of length is some 4 to 5 cm."""
    folder, views = data / "hands" / "stereo", []
    for number in (0, 1):
        lens = (folder / f"c{number}.dat").read_text().splitlines()
        place = (folder / f"rot_trans_c{number}.dat").read_text().splitlines()
        camera = Camera.from_matrix(np.loadtxt(lens[1:4]), 720, 720, np.loadtxt(lens[5:6]))
        camera_from_base = make_pose(np.loadtxt(place[1:4]), np.loadtxt(place[5:8]))
        views.append(PosedCamera(camera, invert(camera_from_base)))
    return folder / "cam0_test.mp4", folder / "cam1_test.mp4", StereoCalibration(*views)
