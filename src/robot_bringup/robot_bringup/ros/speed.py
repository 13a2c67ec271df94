"""The cases of `pickplay bench speed` that call the nodes, over DDS."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import rclpy
from robot_interfaces.action import GraspAndDrop
from robot_interfaces.msg import PlannedGrasps
from robot_interfaces.srv import ObserveFrame, PlanGrasps, PlanMotion, StepPolicy, TrackHand
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from gdn_grasping.ros.graph_services import GraphServices
from mimicplay_control.shipped import DEFAULT_TASK
from robot_bringup import graph
from robot_bringup.bench.speed import picks
from robot_bringup.bench.speed.hands import videos_of
from robot_bringup.bench.speed.picks import CELL, HOME
from robot_bringup.bench.speed.policy import views
from robot_bringup.bench.speed.timing import Job, timed
from robot_bringup.processes import private_domain
from robot_bringup.ros.operator import Operator
from robot_bringup.ros.sessions import Session, simulation
from robot_core.cell import DEFAULT_CELL, DESK_CELL
from robot_core.errors import Code, RobotError
from robot_core.frames import load_frame
from robot_core.ros import geometry, names
from robot_core.ros.clients import raise_for
from robot_core.video import read_video
from robot_motion.ros.planners import make_planner

_session = partial(simulation, say=lambda _: None)


def grasps_by_depth(job: Job, **seeing: graph.Parameter) -> list[float]:
    nodes = graph.adjusted(graph.for_replay("grasp", DEFAULT_CELL, None), perception=seeing)
    with _session(nodes) as session:
        observe = session.service(ObserveFrame, names.OBSERVE_FRAME)
        plan = session.service(PlanGrasps, names.PLAN_GRASPS)

        def answer(request: ObserveFrame.Request) -> None:
            raise_for((seen := observe(request)).status)
            raise_for(plan(PlanGrasps.Request(scene=seen.scene)).status)

        seconds = []
        for frame in map(load_frame, job.frames()):
            assert frame.color is not None
            assert frame.base_from_camera is not None
            request = ObserveFrame.Request(
                depth=geometry.to_image(np.rint(frame.depth * 1000), "16UC1"),
                info=geometry.to_camera_info(frame.camera),
                color=[geometry.to_image(frame.color, "rgb8")] if seeing else [],
                base_from_camera=[geometry.to_pose(frame.base_from_camera)],
            )
            seconds.append(timed(answer, request))
        return seconds


def grasps_by_fastsam(job: Job) -> list[float]:
    return grasps_by_depth(job, segmenter="fastsam", segmenter_weights=str(job.segmenter_weights))


def planning(job: Job) -> list[float]:
    nodes = [n for n in graph.grasp_and_drop(DEFAULT_CELL, False) if n.name == "motion_planner"]
    with _session(nodes) as session:
        services = GraphServices(session.node, CELL.arm.joints)
        session.service(PlanMotion, names.PLAN_MOTION)
        return picks.planning(job, services.plan_pick)


def moveit(job: Job) -> list[float]:
    with private_domain():
        rclpy.init(args=[])
        return picks.with_planner(job, make_planner("moveit", CELL))


def pick(job: Job) -> list[float]:
    with _cell(job) as (session, operator):
        seconds = []
        for _ in job.few:
            seconds.append(timed(operator.send, GraspAndDrop.Goal(max_objects=1), session.check))
            operator.reset_scene()
        return seconds


@dataclass
class _Onset:
    """The wall's times of a goal's events. The simulated clock stands still while it renders."""

    frame_stamp: float = 0.0
    clock: list[tuple[float, float]] = field(default_factory=list)
    commanded_at: float = 0.0

    def interrupt(self) -> None:
        if self.commanded_at:
            raise RobotError(Code.CANCELLED, "it has moved")

    @property
    def delay(self) -> float:
        stamp, heard_at = next(tick for tick in self.clock if tick[0] > self.frame_stamp)
        return self.commanded_at - (heard_at - (stamp - self.frame_stamp))


def frame_to_motion(job: Job) -> list[float]:
    """From when the camera's driver has sent the frame to when the arm has its first segment."""
    onsets = [_Onset()]

    def on_joints(state: JointState) -> None:
        onsets[-1].clock.append((geometry.stamp_of(state), time.perf_counter()))

    def on_grasps(planned: PlannedGrasps) -> None:
        onsets[-1].frame_stamp = geometry.stamp_of(planned)

    def on_command(_: bytes) -> None:
        onsets[-1].commanded_at = onsets[-1].commanded_at or time.perf_counter()

    with _cell(job) as (session, operator):
        subscribe = session.node.create_subscription
        subscribe(JointState, names.JOINT_STATES, on_joints, 10)
        subscribe(PlannedGrasps, names.PLANNED_GRASPS, on_grasps, 1)
        subscribe(JointTrajectory, CELL.arm.command_topic, on_command, 1, raw=True)
        for _ in job.many:
            operator.send(GraspAndDrop.Goal(), onsets[-1].interrupt)
            operator.reset_scene()
            onsets.append(_Onset())
    return [onset.delay for onset in onsets if onset.commanded_at and onset.frame_stamp]


def hands(job: Job) -> list[float]:
    with _session(graph.for_replay("hands", DESK_CELL, None)) as session:
        track, seconds = session.service(TrackHand, names.TRACK_HAND), []
        for (stamp, left), (_, right) in zip(*map(read_video, videos_of(job)), strict=True):
            images = _images(stamp, left, right)
            seconds.append(timed(track, TrackHand.Request(views=["left", "right"], images=images)))
        return seconds


def policy(job: Job) -> list[float]:
    joints = JointState(name=CELL.arm.joints + CELL.arm.finger_joints, position=[*HOME, 0.04, 0.04])
    with _session(graph.for_replay("policy", DESK_CELL, None)) as session:
        step, seconds = session.service(StepPolicy, names.STEP_POLICY), []
        for number, images in enumerate(views(job)):
            request = StepPolicy.Request(prompt=DEFAULT_TASK, number=number, joints=joints)
            request.views, request.images = list(images), _images(0.0, *images.values())
            seconds.append(timed(lambda asked: raise_for(step(asked).status), request))
        return seconds[1:]  # The first reads the prompt.


@contextmanager
def _cell(job: Job) -> Iterator[tuple[Session, Operator]]:
    simulator = graph.simulator(DEFAULT_CELL, seed=job.seed, objects=job.scale, layout="heap")
    with _session([*graph.grasp_and_drop(DEFAULT_CELL, True), simulator]) as session:
        operator = Operator(session.node)
        operator.await_graph(session.check)
        yield session, operator


def _images(stamp: float, *pixels: Any) -> list[Any]:
    images = [geometry.to_image(rgb, "rgb8") for rgb in pixels]
    for image in images:
        image.header.stamp = geometry.to_time(stamp)
    return images
