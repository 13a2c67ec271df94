"""Following one prompt: from what the robot senses to the servo's next target."""

from collections import deque

import numpy as np
import torch
from torch import Tensor

from mimicplay_control import actions
from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.encoders import cropped
from mimicplay_control.planner import UNIT_M
from mimicplay_control.planner_training import features_of
from mimicplay_control.policy import MOTION_STEPS, proprioception
from mimicplay_control.progress import ProgressByClock, ProgressByPath
from mimicplay_control.prompt import Prompt
from mimicplay_control.senses import Senses
from robot_core.episodes import shrunk
from robot_core.errors import Code, InputError, RobotError
from robot_core.motion import ServoTarget
from robot_core.poses import Array

_OLDER_CHUNK_WEIGHT = 0.5
# Letting go cannot be undone, and a drawer's end cannot be seen from the wrist, so it errs late.
_RELEASE_STEPS = 10


class Follower:
    def __init__(self, checkpoint: Checkpoint, prompt: Prompt, by_clock: bool = False) -> None:
        if checkpoint.policy is None:
            raise InputError("these weights hold only a planner; train a policy on it first")
        self._planner, self._policy, self._prompt = checkpoint.planner, checkpoint.policy, prompt
        self.progress = (ProgressByClock if by_clock else ProgressByPath)(prompt.path)
        size = self._policy.size
        self._tokens: deque[Tensor] = deque(maxlen=size.stride * (size.context - 1) + 1)
        self._chunks: deque[Array] = deque(maxlen=size.chunk)
        self._places: deque[Array] = deque(maxlen=MOTION_STEPS + 1)
        self.goal_step = self._grip_steps = 0
        self.planned_path = np.empty((0, 3))  # In the base frame.

    def forget(self) -> None:
        """After a pause, what it saw and meant to do before no longer holds."""
        self._tokens.clear()
        self._chunks.clear()
        self._places.clear()

    @torch.inference_mode()
    def step(self, senses: Senses) -> ServoTarget:
        self.goal_step = self.progress.goal(senses.base_from_tcp[:3, 3], senses.opening)
        token, size = self._token(senses), self._policy.size
        self._tokens.extend([token] * (1 if self._tokens else size.stride * size.context))
        mixture = self._policy(torch.stack(list(self._tokens)[:: size.stride], 1))
        moves = mixture.likeliest()[0, -1].reshape(size.chunk, -1)
        grips = 2 * mixture.switch_chances()[0, -1, :, None] - 1
        self._chunks.appendleft(torch.hstack([moves, grips]).cpu().numpy())
        # Each recent chunk has an opinion on this step.
        opinions = np.array([chunk[age] for age, chunk in enumerate(self._chunks)])
        action = np.average(opinions, 0, _OLDER_CHUNK_WEIGHT ** np.arange(len(opinions)))
        if not np.isfinite(action).all():
            raise RobotError(Code.BAD_ACTION, "the policy gave an action that is not finite")
        self._grip_steps = _RELEASE_STEPS if action[actions.GRIP] > 0 else self._grip_steps - 1
        action[actions.GRIP] = 1 if self._grip_steps > 0 else -1
        return actions.to_target(senses.base_from_tcp, action, senses.time)

    def _token(self, senses: Senses) -> Tensor:
        planner, wrist_size = self._planner, self._policy.size.wrist

        def tensor(array: Array) -> Tensor:
            return torch.from_numpy(array).to(planner.centre.device)

        pair = [
            shrunk(senses.images[view], planner.size.encoder.image) for view in ("left", "right")
        ]
        hand, goal = senses.base_from_tcp[None, :3, 3], self._prompt.features[None, self.goal_step]
        plan = planner(features_of(planner, np.array([pair])), goal, tensor(hand).float())
        self.planned_path = hand + UNIT_M * plan.path.likeliest().reshape(-1, 3).cpu().numpy()
        self._places.append(hand)
        opening, centre = np.array([senses.opening]), planner.centre.cpu().numpy()
        pose = proprioception(senses.base_from_tcp[None], self._places[0], opening, centre)
        wrist = None
        if wrist_size:
            wrist = tensor(
                cropped(shrunk(senses.images["wrist"], wrist_size.image)[None], wrist_size)
            )
        return self._policy.token(plan, tensor(pose), wrist)
