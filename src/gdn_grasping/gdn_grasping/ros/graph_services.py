"""The task's calls to the other nodes."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.node import Node
from robot_interfaces.action import MoveArm, MoveHand
from robot_interfaces.srv import GetArmState, Observe, PlanGrasps, PlanMotion

from robot_core.motion import ArmState, Motion, Observation, PickPlan, Surroundings
from robot_core.poses import Array
from robot_core.ros import geometry, messages, names
from robot_core.ros.clients import ActionCaller, ServiceCaller, raise_for
from robot_core.scene import Cause, Grasp, GraspPlan, TableScene, Target


class GraphServices:
    def __init__(self, node: Node, joints: list[str]) -> None:
        self.interrupt: Callable[[], None] = lambda: None
        self._joints = joints
        self._observe = ServiceCaller(node, Observe, names.OBSERVE)
        self._plan_grasps = ServiceCaller(node, PlanGrasps, names.PLAN_GRASPS)
        self._plan_motion = ServiceCaller(node, PlanMotion, names.PLAN_MOTION, timeout_s=180)
        self._arm_state = ServiceCaller(node, GetArmState, names.ARM_STATE)
        self._move_arm = ActionCaller(node, MoveArm, names.MOVE_ARM)
        self._move_hand = ActionCaller(node, MoveHand, names.MOVE_HAND)

    def observe(self, target: Target | None) -> Observation:
        reply = self._call(self._observe, Observe.Request(target=messages.to_target(target)))
        return Observation(messages.from_scene(reply.scene), geometry.from_points(reply.obstacles))

    def plan_grasps(self, scene: TableScene, failed: list[Array], seed: int) -> GraspPlan:
        request = PlanGrasps.Request(scene=messages.to_scene(scene), seed=seed)
        request.failed = [geometry.to_pose(pose) for pose in failed]
        reply = self._call(self._plan_grasps, request)
        rejected = Counter(dict(zip(map(Cause, reply.causes), reply.counts, strict=True)))
        return GraspPlan([messages.from_grasp(grasp) for grasp in reply.grasps], rejected)

    def plan_pick(self, start: Array, seen: Observation, grasps: list[Grasp]) -> PickPlan:
        reply, motions = self._plan(
            PlanMotion.Request.PICK,
            start,
            seen.surroundings,
            scene=messages.to_scene(seen.scene),
            grasps=[messages.to_grasp(grasp) for grasp in grasps],
        )
        return PickPlan(reply.chosen, *motions)

    def plan_delivery(self, start: Array, around: Surroundings) -> list[Motion]:
        return self._plan(PlanMotion.Request.DELIVER, start, around)[1]

    def plan_home(self, start: Array, around: Surroundings) -> list[Motion]:
        return self._plan(PlanMotion.Request.GO_HOME, start, around)[1]

    def arm_state(self) -> ArmState:
        reply = self._call(self._arm_state, GetArmState.Request())
        return ArmState(np.array(reply.positions), reply.opening, reply.holding)

    def move(self, motion: Motion) -> None:
        self._call(self._move_arm, MoveArm.Goal(motion=messages.to_motion(motion, self._joints)))

    def open_hand(self, opening_m: float) -> None:
        self._call(self._move_hand, MoveHand.Goal(opening=opening_m))

    def grip(self) -> None:
        self._call(self._move_hand, MoveHand.Goal(grip=True))

    def _plan(
        self, kind: int, start: Array, around: Surroundings, **fields: Any
    ) -> tuple[PlanMotion.Response, list[Motion]]:
        surroundings = messages.to_surroundings(around)
        request = PlanMotion.Request(
            kind=kind, start=start.tolist(), surroundings=surroundings, **fields
        )
        reply = self._call(self._plan_motion, request)
        return reply, [messages.from_motion(motion, self._joints) for motion in reply.motions]

    def _call(self, caller: ServiceCaller | ActionCaller, request: Any) -> Any:
        self.interrupt()
        reply = caller(request, self.interrupt)
        if reply.status.code:
            self.interrupt()  # Our own reason for a cancellation says more than its echo.
        raise_for(reply.status)
        return reply
