"""A frame to ranked grasps, without ROS or an arm."""

from gdn_grasping.planner import GraspPlanner
from perception.observe import observe
from perception.segmenters import Segmenter
from perception.targets import single_out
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
