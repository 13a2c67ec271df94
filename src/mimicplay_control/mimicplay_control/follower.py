"""Following one prompt: from what the robot senses to the servo's next target."""

from collections import deque

import numpy as np

from mimicplay_control import actions
from mimicplay_control.model import Model
from mimicplay_control.progress import ProgressByClock, ProgressByPath
from mimicplay_control.prompt import Prompt
from mimicplay_control.proprioception import MOTION_STEPS, proprioception
from mimicplay_control.senses import Senses
from robot_core.motion import ServoTarget
from robot_core.poses import Array

_OLDER_CHUNK_WEIGHT = 0.5
# Letting go cannot be undone, and a drawer's end cannot be seen from the wrist, so it errs late.
_RELEASE_STEPS = 10


class Follower:
    def __init__(self, model: Model, prompt: Prompt, by_clock: bool = False) -> None:
        self._model, self._prompt = model, prompt
        self.progress = (ProgressByClock if by_clock else ProgressByPath)(prompt.path)
        size = model.policy_size
        self._tokens: deque[Array] = deque(maxlen=size.stride * (size.context - 1) + 1)
        self._chunks: deque[Array] = deque(maxlen=size.chunk)
        self._places: deque[Array] = deque(maxlen=MOTION_STEPS + 1)
        self.goal_step = self._grip_steps = 0
        self.planned_path = np.empty((0, 3))  # In the base frame.

    def forget(self) -> None:
        """After a pause, what it saw and meant to do before no longer holds."""
        self._tokens.clear()
        self._chunks.clear()
        self._places.clear()

    def step(self, senses: Senses) -> ServoTarget:
        self.goal_step = self.progress.goal(senses.base_from_tcp[:3, 3], senses.opening)
        token, size = self._token(senses), self._model.policy_size
        self._tokens.extend([token] * (1 if self._tokens else size.stride * size.context))
        self._chunks.appendleft(self._model.act(np.array(self._tokens)[:: size.stride]))
        # Each recent chunk has an opinion on this step.
        opinions = np.array([chunk[age] for age, chunk in enumerate(self._chunks)])
        action = np.average(opinions, 0, _OLDER_CHUNK_WEIGHT ** np.arange(len(opinions)))
        self._grip_steps = _RELEASE_STEPS if action[actions.GRIP] > 0 else self._grip_steps - 1
        action[actions.GRIP] = 1 if self._grip_steps > 0 else -1
        return actions.to_target(senses.base_from_tcp, action, senses.time)

    def _token(self, senses: Senses) -> Array:
        model, hand = self._model, senses.base_from_tcp[:3, 3]
        self._places.append(hand)
        opening, goal = np.array([senses.opening]), self._prompt.features[self.goal_step]
        pose = proprioception(senses.base_from_tcp[None], self._places[0], opening, model.centre)
        token, self.planned_path = model.token(senses.images, goal, hand, pose)
        return token
