"""The policy's steps as messages: to record them, and to take them again on given inputs."""

from robot_interfaces.msg import PolicyStep
from robot_interfaces.srv import StepPolicy

from mimicplay_control.follower import Follower
from mimicplay_control.model import Model
from mimicplay_control.prompt import Prompts
from mimicplay_control.ros.live_senses import fresh_senses, fresh_views
from mimicplay_control.senses import Senses
from mimicplay_control.shipped import prompt_named
from perception.ros.image_stream import stamped_rgb
from robot_core.cell import Cell
from robot_core.episodes import RATE_HZ
from robot_core.errors import InputError, PerceptionError
from robot_core.motion import ServoTarget
from robot_core.poses import Array
from robot_core.robot_model import Kinematics
from robot_core.ros import geometry, messages
from robot_core.ros.joint_feed import to_sample


def to_step(follower: Follower, senses: Senses, target: ServoTarget, base_frame: str) -> PolicyStep:
    return PolicyStep(
        views=list(senses.stamps),
        image_stamps=[geometry.to_time(stamp) for stamp in senses.stamps.values()],
        joint_stamp=geometry.to_time(senses.joint_stamp),
        target=messages.to_servo_target(target, "", base_frame),
        progress=follower.progress.share,
        goal_time=follower.goal_step / RATE_HZ,
    )


class OfflinePolicy:
    """It has no link to the arm."""

    def __init__(self, model: Model, prompts: Prompts, cell: Cell) -> None:
        self._model, self._prompts, self._cell = model, prompts, cell
        self._kinematics = Kinematics(cell)
        self._follower: Follower | None = None

    def step(self, request: StepPolicy.Request, response: StepPolicy.Response) -> Array:
        """Returns the planned path."""
        senses = self._senses(request)
        if request.number == 0 or self._follower is None:
            prompt = self._prompts.get(prompt_named(request.prompt))
            self._follower = Follower(self._model, prompt, request.by_clock)
        if request.after_pause:
            self._follower.forget()
        target = self._follower.step(senses)
        response.step = to_step(self._follower, senses, target, self._cell.arm.base_frame)
        response.step.prompt, response.step.number = request.prompt, request.number
        response.finished = self._follower.progress.finished
        return self._follower.planned_path

    def _senses(self, request: StepPolicy.Request) -> Senses:
        try:
            given = dict(zip(request.views, map(stamped_rgb, request.images), strict=False))
        except InputError as error:
            raise PerceptionError(str(error)) from None
        newest = {view: (f"the {view} view", given.get(view)) for view in self._model.views}
        views = fresh_views(geometry.seconds(request.time), newest)
        return fresh_senses(views, to_sample(request.joints, self._cell.arm), self._kinematics)
