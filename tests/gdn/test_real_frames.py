"""Real cameras. The checks use the raw depth and the data sets' own labels, not our perception."""

import numpy as np
import pytest
from PIL import Image

from gdn_grasping.pipeline import plan_on_frame
from robot_core import hand
from robot_core.frames import load_frame
from robot_core.poses import invert, transform

SINGLES = "blue_mug cheezit cylinder green_bowl mustard pepper red_mug sugar white_bowl white_mug"
FRAMES = [*(f"single/{name}" for name in SINGLES.split()), "scene/00", "scene/02"]


@pytest.mark.parametrize("name", FRAMES)
def test_the_best_grasp_has_an_object_between_its_fingers_and_hits_nothing(
    planner, outside_data, name
):
    folder = outside_data / "frames" / name
    frame = load_frame(folder)
    best = plan_on_frame(planner, frame).grasps[0]
    pose = np.eye(4) if frame.base_from_camera is None else frame.base_from_camera
    hand_from_camera = invert(best.pose) @ pose
    cloud = frame.camera.rays() * frame.depth[..., None]
    if (folder / "labels.png").exists():
        objects = cloud[(np.asarray(Image.open(folder / "labels.png")) > 100) & (frame.depth > 0)]
    else:
        objects = np.load(folder / "object_points.npy")

    x, y, z = transform(hand_from_camera, objects).T
    between = (abs(x) < hand.PAD_HALF_WIDTH_M) & (abs(y) < best.width / 2)
    assert (between & (z > hand.PALM_Z_M) & (z < hand.FINGERTIP_Z_M)).sum() >= 30

    everything = transform(hand_from_camera, cloud[frame.depth > 0])
    for corners in hand.box_corners(best.width):
        low = corners.min(axis=0) - [0, 0, hand.APPROACH_M]
        assert not ((everything > low) & (everything < corners.max(axis=0))).all(axis=1).any()
