"""Depth frames through perception and the grasp planner."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from robot_interfaces.msg import PlannedGrasps
from robot_interfaces.srv import ObserveFrame, PlanGrasps
from tf2_msgs.msg import TFMessage

from perception.ros.camera_feed import PAIRING_S
from perception.ros.node import MAX_SKEW_S
from robot_bringup.replay.results import SAME_TIME_S, Result
from robot_bringup.ros.replay.source import (
    Source,
    bad_frames_noted,
    numbers_of,
    pose_fields,
    succeeded,
)
from robot_bringup.ros.replay.tracks import messages_on
from robot_bringup.ros.sessions import Session
from robot_core.errors import Code, suppress_code
from robot_core.ros import geometry, messages, names
from robot_core.ros.transforms import TF_STATIC, TransformTree
from robot_core.scene import OBSTACLE, explain_rejections


class GraspReplay:
    def __init__(self, source: Source, seed: int) -> None:
        self.source, self._seed = source, seed
        self._depth, self._info = source.track("depth"), source.track("info")
        self._color, self._joints = map(source.optional_track, ("color", "joints"))
        self._poses: dict[str, list[Any]] = {}

    def recorded(self) -> Iterator[Result]:
        for plan in self._plans():
            time = geometry.stamp_of(plan)
            yield _with_grasps(Result(job="grasp", time=time), plan.grasps)

    def run(self, session: Session) -> Iterator[Result]:
        observe = session.service(ObserveFrame, names.OBSERVE_FRAME)
        plan_grasps, plans = session.service(PlanGrasps, names.PLAN_GRASPS), self._plans()
        planned = next(plans, None)
        for time in self.source.chosen(self._depth.stamps(), float):
            while planned and geometry.stamp_of(planned) < time - SAME_TIME_S:
                planned = next(plans, None)
            request, result = PlanGrasps.Request(seed=self._seed), Result(job="grasp", time=time)
            if planned and geometry.stamp_of(planned) < time + SAME_TIME_S:
                request.seed, request.failed = planned.seed, planned.failed
            with bad_frames_noted(result):
                if succeeded(seen := observe(self._frame(time)), result):
                    request.scene = seen.scene
                    result = _planned(result, request, plan_grasps)
            yield result

    def _plans(self) -> Iterator[PlannedGrasps]:
        return messages_on(self.source.bag, names.PLANNED_GRASPS, PlannedGrasps)

    def _frame(self, time: float) -> ObserveFrame.Request:
        depth = self._depth.current()
        color = self._color and self._color.nearest(time, PAIRING_S)
        joints = self._joints and self._joints.nearest(time, MAX_SKEW_S)
        if (frame := depth.header.frame_id) not in self._poses:
            self._poses[frame] = self._pose_of(frame)
        return ObserveFrame.Request(
            depth=depth,
            info=self._info.nearest(time, math.inf),
            color=[color] if color else [],
            joints=[joints] if joints else [],
            base_from_camera=self._poses[frame],
        )

    def _pose_of(self, frame: str) -> list[Any]:
        """From anywhere in the bag, or else from the cell's calibration."""
        cell, tree = self.source.cell, TransformTree()
        for message in messages_on(self.source.bag, TF_STATIC, TFMessage):
            tree.add(message)
        with suppress_code(Code.NO_TRANSFORM):
            return [geometry.to_pose(tree.lookup(cell.arm.base_frame, frame))]
        with suppress_code(Code.NO_TRANSFORM):
            if cell.cameras.given_depth and cell.cameras.depth.calibration:
                pose = cell.hand_eye.base_from_camera @ tree.lookup(
                    cell.hand_eye.camera_frame, frame
                )
                return [geometry.to_pose(pose)]
        self.source.say(
            f"Nothing joins {frame} to {cell.arm.base_frame}, so poses are in the camera's frame."
        )
        return []


def _planned(result: Result, request: PlanGrasps.Request, plan: Callable[[Any], Any]) -> Result:
    result.objects = len({*request.scene.labels} - {OBSTACLE})
    if not result.objects:
        result.status, result.message = Code.NO_OBJECT.name, request.scene.remark or None
    elif succeeded(reply := plan(request), result):
        result = _with_grasps(result, reply.grasps)
        result.message = None if reply.grasps else explain_rejections(messages.rejections_in(reply))
    return result


def _with_grasps(result: Result, grasps: list[Any]) -> Result:
    if not grasps:
        return result.model_copy(update={"status": Code.NO_GRASP.name})
    others = [numbers_of(grasp.pose) for grasp in grasps[1:]]
    best = {"score": round(grasps[0].score, 4), **pose_fields(grasps[0].pose)}
    return Result(**result.model_dump() | best, other_poses=others)
