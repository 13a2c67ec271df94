"""The trained planner and policy, ready to run."""

import numpy as np

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.images import cropped, cropped_pairs
from mimicplay_control.sizes import UNIT_M
from robot_core.episodes import shrunk
from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.runtime import load_networks

_PAIRS_AT_ONCE = 8


class Model:
    def __init__(self, checkpoint: Checkpoint, threads: int = 1) -> None:
        if checkpoint.policy is None:
            raise InputError("these weights hold only a planner; train a policy on it first")
        self.side_size, self.policy_size = checkpoint.planner.encoder, checkpoint.policy
        self._networks = load_networks(checkpoint, "mimicplay_control", threads)
        self.centre = checkpoint.arrays["planner.centre"]

    @property
    def views(self) -> list[str]:
        return ["left", "right"] + ["wrist"] * bool(self.policy_size.wrist)

    def see(self, pairs: Array) -> list[Array]:
        """For each left and right pair: its features, where a hand is, and a logit of its grip."""
        crops, see = cropped_pairs(pairs, self.side_size), self._networks["see"]
        parts = [see(crops[n : n + _PAIRS_AT_ONCE]) for n in range(0, len(crops), _PAIRS_AT_ONCE)]
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    def token(
        self, images: dict[str, Array], goal: Array, hand: Array, pose: Array
    ) -> tuple[Array, Array]:
        """One step's token, and the planned path in the base frame."""
        pair = [shrunk(images[view], self.side_size.image) for view in ("left", "right")]
        sensed = [self.see(np.array([pair]))[0], goal[None], hand[None].astype(np.float32), pose]
        if size := self.policy_size.wrist:
            sensed.append(cropped(shrunk(images["wrist"], size.image)[None], size))
        token, path = self._networks["token"](*sensed)
        return token[0], hand + UNIT_M * path.reshape(-1, 3)

    def act(self, tokens: Array) -> Array:
        """The chunk of actions from the last token on."""
        moves, grips = self._networks["act"](tokens[None])
        return np.column_stack([moves.reshape(len(grips), -1), 2 * grips - 1])
