"""A frame to ranked grasps, without ROS or an arm."""

import numpy as np

from gdn_grasping.planner import GraspPlanner
from perception.observe import observe
from perception.segmenters import Segmenter
from perception.targets import single_out
from robot_core.camera import Camera
from robot_core.cell import Cell
from robot_core.errors import InputError
from robot_core.frames import Frame
from robot_core.scene import GraspPlan, Target


def plan_on_frame(
    planner: GraspPlanner,
    frame: Frame,
    target: Target | None = None,
    cell: Cell | None = None,
    seed: int = 0,
    segmenter: Segmenter | None = None,
) -> GraspPlan:
    """Grasps in the base frame if the camera's pose is known, else in the camera's frame.

    With a cell, only objects in its workspace are grasped.
    """
    if cell is not None and frame.base_from_camera is None:
        raise InputError("a cell's workspace needs the camera's pose: camera_pose in camera.json")
    scene = observe(frame, segmenter, cell)
    if target is not None:
        scene = single_out(scene, frame, target)
    return planner.plan(scene, seed=seed)


def warm_up(planner: GraspPlanner) -> None:
    """Load the compiled kernels now, so that the first real frame is as quick as the rest."""
    depth = np.full((120, 160), 0.5, np.float32)
    depth[50:70, 70:90] = 0.46
    plan_on_frame(planner, Frame(depth, Camera.from_field_of_view(160, 120, 0.6)))
