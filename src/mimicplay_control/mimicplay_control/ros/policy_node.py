"""The policy at 20 Hz, behind the FollowPrompt action."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from nav_msgs.msg import Path as PathMessage
from rclpy.action.server import ServerGoalHandle
from robot_interfaces.action import FollowPrompt
from robot_interfaces.msg import PolicyStep, ServoTarget
from robot_interfaces.srv import StepPolicy
from std_msgs.msg import Empty

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.follower import Follower
from mimicplay_control.model import Model
from mimicplay_control.pacing import Pacing
from mimicplay_control.prompt import Prompts
from mimicplay_control.ros.live_senses import LiveSenses
from mimicplay_control.ros.servo_link import ServoLink
from mimicplay_control.ros.steps import OfflinePolicy, to_step
from mimicplay_control.shipped import SHIPPED_WEIGHTS, name_of, prompt_named
from robot_core.episodes import RATE_HZ
from robot_core.errors import Code, InputError, PickplayError, RobotError
from robot_core.ros import displays, names
from robot_core.ros.joint_feed import simulator_drives
from robot_core.ros.node import PickplayNode, run_node
from robot_core.setup import Setup

_PATIENCE_S = 2.0  # With a stale input the arm holds for this long; then the goal ends.
_FEEDBACK_EVERY = 4


class PolicyNode(PickplayNode):
    def __init__(self) -> None:
        super().__init__("policy")
        self._cell, self._default_prompt = self.load_cell(), self.setting("prompt", "")
        self._checkpoint = Checkpoint.load(Path(self.setting("weights", str(SHIPPED_WEIGHTS))))
        self._model = Model(self._checkpoint, self.setting("threads", 1))
        if "wrist" in self._model.views and not self._cell.cameras.wrist:
            raise InputError("these weights need a wrist camera, and the cell file has none")
        self._prompts = Prompts(self._model, self._cell.stereo)
        self._paths = displays.Display(
            self, PathMessage, names.PLANNED_PATH, self._cell.arm.base_frame
        )
        self._steps = self.create_publisher(PolicyStep, names.POLICY_STEP, 20)
        if not self.setting("live", True):
            self._offline = OfflinePolicy(self._model, self._prompts, self._cell)
            self.serve(StepPolicy, names.STEP_POLICY, self._step_on_given)
            return
        self._live = LiveSenses(self, self._cell, self._model.views)
        self._link = ServoLink(self, self._cell.arm, names.POLICY)
        self._intents = self.create_publisher(ServoTarget, names.POLICY_TARGET, 1)
        self._busy, self._stopped = threading.Lock(), threading.Event()
        self.create_subscription(Empty, names.STOPPED, lambda _: self._stopped.set(), 1)
        self.serve_action(FollowPrompt, names.FOLLOW_PROMPT, self._serve)

    def work(self) -> None:
        if self._default_prompt:
            with suppress(PickplayError):  # A goal that needs it gets the error.
                self._prompts.get(prompt_named(self._default_prompt), self.raise_if_stopping)
        super().work()

    def _step_on_given(self, request: StepPolicy.Request, response: StepPolicy.Response) -> None:
        planned_path = self._offline.step(request, response)
        self._steps.publish(response.step)
        self._paths.show(displays.to_path, planned_path)

    def _serve(self, goal: ServerGoalHandle, result: FollowPrompt.Result) -> None:
        if not self._busy.acquire(blocking=False):
            raise RobotError(Code.BUSY, "the policy is following another prompt")
        try:
            self._stopped.clear()
            self._carry_out(goal, result)
        finally:
            self._busy.release()

    def _carry_out(self, goal: ServerGoalHandle, result: FollowPrompt.Result) -> None:
        def interrupt() -> None:
            self.raise_if_ended(goal)
            if self._stopped.is_set():  # Also while the prompt loads, when the servo is not ours.
                raise RobotError(Code.STOPPED, "the arm was told to stop")

        request, checkpoint = goal.request, self._checkpoint
        if not (request.prompt or self._default_prompt):
            raise InputError("the goal names no prompt, and the node has no default")
        source = prompt_named(request.prompt or self._default_prompt)
        self._live.first(self._live.hears_the_arm, interrupt)
        if not request.shadow:
            # Simulated time alone proves nothing: a bag's clock can play beside a real arm.
            simulated = self.get_parameter("use_sim_time").value and simulator_drives(self)
            checkpoint.check_setup(Setup.of(self._cell, simulated))
        prompt = self._prompts.get(source, interrupt)
        follower, pacing = Follower(self._model, prompt, request.by_clock), Pacing()
        senses = self._live.first(self._live.senses, interrupt)
        with ExitStack() as stack:
            stack.callback(_report, result, follower, pacing)
            if not request.shadow:
                checkpoint.check_start(senses.base_from_tcp, senses.opening)
                interrupt()
                stack.enter_context(self._link.engaged())
            self._follow(goal, name_of(source), follower, pacing, interrupt)

    def _follow(
        self,
        goal: ServerGoalHandle,
        prompt: str,
        follower: Follower,
        pacing: Pacing,
        interrupt: Callable[[], None],
    ) -> None:
        stale_steps = 0
        for tick, _ in enumerate(self._live.ticks()):
            interrupt()
            try:
                senses = self._live.senses()
            except RobotError:
                follower.forget()
                if not goal.request.shadow:
                    self._link.hold()
                if (stale_steps := stale_steps + 1) > _PATIENCE_S * RATE_HZ:
                    raise
            else:
                target = follower.step(senses)
                if follower.progress.finished:
                    return
                if not goal.request.shadow:
                    self._link.send(target)
                step = to_step(follower, senses, target, self._cell.arm.base_frame)
                step.prompt, step.by_clock = prompt, goal.request.by_clock
                step.number, step.after_pause, stale_steps = pacing.steps, stale_steps > 0, 0
                pacing.note(time.monotonic(), self.now() - min(senses.stamps.values()))
                self._steps.publish(step)
                self._intents.publish(step.target)
                self._paths.show(displays.to_path, follower.planned_path)
            if tick % _FEEDBACK_EVERY == 0:
                feedback = FollowPrompt.Feedback(progress=follower.progress.share)
                feedback.goal_time, feedback.holding_still = (
                    follower.goal_step / RATE_HZ,
                    stale_steps > 0,
                )
                goal.publish_feedback(feedback)


def _report(result: FollowPrompt.Result, follower: Follower, pacing: Pacing) -> None:
    result.progress, result.steps = follower.progress.share, pacing.steps
    result.rate_hz, result.on_time = pacing.rate_hz, pacing.on_time
    result.image_age_median, result.image_age_max = pacing.image_age_s(0.5), pacing.image_age_s(1)


if __name__ == "__main__":
    run_node(PolicyNode)
