"""The task's calls to the other nodes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node
from robot_interfaces.action import MoveArm, MoveHand
from robot_interfaces.srv import ClaimArm, GetArmState, Observe, PlanGrasps, PlanMotion

from robot_core.errors import Code, suppress_code
from robot_core.motion import ArmState, Motion, Observation, PickPlan, Surroundings
from robot_core.poses import Array
from robot_core.ros import geometry, messages, names
from robot_core.ros.clients import ActionCaller, ServiceCaller, raise_for
from robot_core.ros.heartbeats import IN_MOTION_S, Heartbeats
from robot_core.scene import Grasp, GraspPlan, TableScene, Target

# Of silence. MoveIt keeps its node from beating for as long as it searches.
_COMMANDER_PATIENCE_S, _THINKING_S = 2.0, 10.0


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
        self._claim = ServiceCaller(node, ClaimArm, names.CLAIM_ARM)
        served_by: dict[str, list[ServiceCaller | ActionCaller]] = {
            names.PERCEPTION: [self._observe],
            names.GRASP_PLANNER: [self._plan_grasps],
            names.MOTION_PLANNER: [self._plan_motion],
            names.COMMANDER: [self._arm_state, self._move_arm, self._move_hand, self._claim],
        }
        self._roles, self._heartbeats = list(served_by), Heartbeats(node, names.TASK, *served_by)
        for role, callers in served_by.items():
            patience_s = _COMMANDER_PATIENCE_S if role == names.COMMANDER else _THINKING_S
            for caller in callers:
                caller.watch_server = partial(self._heartbeats.watch, patience_s, role)

    @contextmanager
    def arm_claimed(self) -> Iterator[None]:
        try:
            self._call(self._claim, ClaimArm.Request(holder=names.TASK))
            yield
        finally:
            # A commander that has died forgets its claims.
            with suppress_code(Code.NODE_UNAVAILABLE):
                if self._claim.is_ready():
                    self._claim(ClaimArm.Request(holder=names.TASK, release=True))

    def observe(self, target: Target | None) -> Observation:
        reply = self._call(self._observe, Observe.Request(target=messages.to_target(target)))
        return Observation(messages.from_scene(reply.scene), geometry.from_points(reply.obstacles))

    def plan_grasps(self, scene: TableScene, failed: list[Array], seed: int) -> GraspPlan:
        request = PlanGrasps.Request(scene=messages.to_scene(scene), seed=seed)
        request.failed = [geometry.to_pose(pose) for pose in failed]
        reply = self._call(self._plan_grasps, request)
        return GraspPlan(
            [messages.from_grasp(grasp) for grasp in reply.grasps], messages.rejections_in(reply)
        )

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

    def move(self, motion: Motion, *, set_opening: bool = False) -> None:
        goal = MoveArm.Goal(
            motion=messages.to_motion(motion, self._joints), set_opening=set_opening
        )
        # One that was dead already has no part in this motion, and is missed when it is needed.
        thinkers = (r for r in self._roles if r != names.COMMANDER and self._heartbeats.is_alive(r))
        self._call(self._move_arm, goal, self._heartbeats.watch(IN_MOTION_S, *thinkers))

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

    def _call(
        self,
        caller: ServiceCaller | ActionCaller,
        request: Any,
        check: Callable[[], None] = lambda: None,
    ) -> Any:
        def interrupt() -> None:
            self.interrupt()
            check()

        interrupt()
        reply = caller(request, interrupt)
        if reply.status.code:
            interrupt()  # Our own reason for a cancellation says more than its echo.
        raise_for(reply.status)
        return reply
