"""Grasp and drop: look, pick the surest grasp within reach, carry it to the box, look again."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Protocol

import numpy as np

from robot_core.errors import Code, InputError, RobotError, suppress_code
from robot_core.hand import MAX_OPENING_M
from robot_core.motion import ArmState, Held, Motion, Observation, PickPlan, Surroundings
from robot_core.poses import Array
from robot_core.scene import Cause, Grasp, GraspPlan, TableScene, Target, explain_rejections

_AT_HOME_RAD = 0.05
_GRASPS_TRIED = 40  # For reach, from each set of samples.
_SAMPLINGS = 3  # Each with a new frame and new samples, before giving up.


class Phase(StrEnum):
    LOOKING = "looking"
    PLANNING = "planning"
    REACHING = "reaching"
    GRASPING = "grasping"
    LIFTING = "lifting"
    CARRYING = "carrying"
    RELEASING = "releasing"
    RETURNING = "returning"


class Services(Protocol):
    """The rest of the graph. Each call raises a RobotError when it fails or is cancelled."""

    def observe(self, target: Target | None) -> Observation: ...

    def plan_grasps(self, scene: TableScene, failed: list[Array], seed: int) -> GraspPlan: ...

    def plan_pick(self, start: Array, seen: Observation, grasps: list[Grasp]) -> PickPlan: ...

    def plan_delivery(self, start: Array, around: Surroundings) -> list[Motion]: ...

    def plan_home(self, start: Array, around: Surroundings) -> list[Motion]: ...

    def arm_state(self) -> ArmState: ...

    def move(self, motion: Motion, *, set_opening: bool = False) -> None: ...

    def open_hand(self, opening_m: float) -> None: ...

    def grip(self) -> None: ...


@dataclass(frozen=True)
class Goal:
    target: Target | None = None
    max_objects: int = 0  # 0 clears the table.
    tries: int = 3  # For each object.


@dataclass
class Progress:
    phase: Phase = Phase.LOOKING
    dropped: int = 0
    attempts: int = 0
    failures: list[str] = field(default_factory=list)


class GraspAndDrop:
    def __init__(self, services: Services, home: Array) -> None:
        self._services, self._home = services, home
        self._held: Held | None = None  # Outlives a goal that ends with something in the hand.
        self._progress = Progress()
        self._report: Callable[[Progress], None] = lambda _: None

    def run(self, goal: Goal, progress: Progress, report: Callable[[Progress], None]) -> None:
        """Carry out a goal, keeping `progress` up to date and reporting each new phase."""
        if goal.tries < 1:
            raise InputError("tries must be at least 1")
        self._progress, self._report = progress, report
        target, failed, in_a_row = goal.target, list[Array](), 0
        if target is not None and target.object_id is not None:
            # An id holds only until the next look, so it is pinned to a place first.
            self._enter(Phase.LOOKING)
            target = _pinned(self._services.observe(target).scene)
        self._tidy_up()
        wanted = progress.dropped + 1 if target else goal.max_objects or np.inf
        while progress.dropped < wanted:
            found = self._find_pick(target, failed)
            if found is None:
                return
            seen, grasp, plan = found
            try:
                self._pick(grasp, plan)
                in_a_row, around = 0, replace(plan.transfer.surroundings, held=None)
            except RobotError as error:
                if not self._may_retry(error):
                    raise
                progress.failures.append(error.code.name)
                failed.append(grasp.pose)
                in_a_row, around = in_a_row + 1, seen.surroundings
                # A finger may be wedged; the hand then backs out as it is.
                with suppress_code(Code.HAND_FAILED):
                    self._services.open_hand(grasp.width)
                if in_a_row >= goal.tries * len(seen.scene.object_ids):
                    self._go_home(around)
                    raise
                target = target and _pinned(seen.scene)
            self._go_home(around)

    def _may_retry(self, error: RobotError) -> bool:
        """An approach can be blocked by the hidden side of the object; other blocks are faults."""
        blocked = error.code == Code.TRACKING_ERROR and self._progress.phase == Phase.GRASPING
        return blocked or error.code in (Code.EMPTY_HAND, Code.DROPPED)

    def _enter(self, phase: Phase) -> None:
        self._progress.phase = phase
        self._report(self._progress)

    def _tidy_up(self) -> None:
        """Finish what an interrupted goal left: an object in the hand, or the arm in the way."""
        services, state = self._services, self._services.arm_state()
        if not state.holding and abs(state.positions - self._home).max() < _AT_HOME_RAD:
            return
        self._enter(Phase.LOOKING)
        around = services.observe(None).surroundings
        if state.holding:
            self._enter(Phase.CARRYING)
            for motion in services.plan_delivery(state.positions, replace(around, held=self._held)):
                services.move(motion)
            self._release(MAX_OPENING_M)
        self._go_home(around)

    def _find_pick(
        self, target: Target | None, failed: list[Array]
    ) -> tuple[Observation, Grasp, PickPlan] | None:
        """None once the table is clear."""
        services, rejected = self._services, Counter[Cause]()
        for sampling in range(_SAMPLINGS):
            self._enter(Phase.LOOKING)
            seen = services.observe(target)
            if not seen.scene.object_ids:
                if self._progress.dropped:
                    return None
                why = "; ".join(filter(None, ["no object in the workspace", seen.scene.remark]))
                raise RobotError(Code.NO_OBJECT, why)
            self._enter(Phase.PLANNING)
            sampled = services.plan_grasps(seen.scene, failed, sampling)
            rejected += sampled.rejected
            if grasps := varied(sampled.grasps):
                with suppress_code(Code.UNREACHABLE):
                    plan = services.plan_pick(services.arm_state().positions, seen, grasps)
                    return seen, grasps[plan.chosen], plan
                rejected[Cause.REACH] += len(grasps)
        code = Code.UNREACHABLE if rejected[Cause.REACH] else Code.NO_GRASP
        raise RobotError(code, explain_rejections(rejected))

    def _pick(self, grasp: Grasp, plan: PickPlan) -> None:
        services = self._services
        self._progress.attempts += 1
        self._enter(Phase.REACHING)
        services.move(plan.reach, set_opening=True)
        self._enter(Phase.GRASPING)
        services.move(plan.approach)
        self._held = plan.lift.surroundings.held
        services.grip()
        self._enter(Phase.LIFTING)
        services.move(plan.lift)
        self._enter(Phase.CARRYING)
        services.move(plan.transfer)
        self._release(grasp.width)

    def _release(self, opening_m: float) -> None:
        """Opens no wider than on the way in, or a finger in a cup could jam on its far wall."""
        self._enter(Phase.RELEASING)
        self._services.open_hand(opening_m)
        self._held = None
        self._progress.dropped += 1

    def _go_home(self, around: Surroundings) -> None:
        self._enter(Phase.RETURNING)
        state = self._services.arm_state()
        around = replace(around, opening=min(state.opening, MAX_OPENING_M))
        for motion in self._services.plan_home(state.positions, around):
            self._services.move(motion)


def varied(grasps: list[Grasp]) -> list[Grasp]:
    """The best grasps and a spread of the rest, for when the best all lie out of reach."""
    half = _GRASPS_TRIED // 2
    return grasps[:half] + grasps[half :: max(1, -(-(len(grasps) - half) // half))]


def _pinned(scene: TableScene) -> Target:
    """The only object of a scene, named by its place."""
    return Target(point=scene.anchor_of(scene.object_ids[0]))
