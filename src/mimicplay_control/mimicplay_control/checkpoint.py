"""The weights file: a planner, a policy once one is trained, and the cell they belong to."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from mimicplay_control.hand_path import ROBOT_CLOSED_M
from mimicplay_control.shipped import SHIPPED_WEIGHTS
from mimicplay_control.sizes import PlannerSize, PolicySize
from robot_core.errors import Code, InputError, RobotError, describe
from robot_core.poses import Array
from robot_core.setup import Setup
from robot_core.storage import read_weights, write_arrays

KIND, VERSION = "pickplay mimicplay weights", 1
START_TOLERANCE_RAD = 0.6
START_TOLERANCE_M = 0.1


class _Header(BaseModel):
    planner: PlannerSize
    policy: PolicySize | None
    setup: Setup | None
    start_poses: list[list[list[float]]]
    history: list[dict[str, Any]]


@dataclass
class Checkpoint:
    arrays: dict[str, Array]
    planner: PlannerSize
    policy: PolicySize | None = None
    setup: Setup | None = None  # None if other people's files were trained on.
    start_poses: Array = field(default_factory=lambda: np.empty((0, 4, 4)))  # Of the hand.
    history: list[dict[str, Any]] = field(default_factory=list)  # One entry a training run.

    @property
    def sizes(self) -> tuple[PlannerSize, PolicySize | None]:
        return self.planner, self.policy

    def check_setup(self, setup: Setup) -> None:
        if self.setup is None:
            why = "these weights were trained on files that record no cell, so they drive no arm"
            raise RobotError(Code.WRONG_CELL, why)
        if differences := self.setup.differences(setup):
            why = f"these weights were trained in another cell: {'; '.join(differences)}"
            raise RobotError(Code.WRONG_CELL, why)

    def check_start(self, base_from_tcp: Array, opening_m: float) -> None:
        if opening_m < ROBOT_CLOSED_M:
            why = "the hand is closed, and the policy would drop what it holds; open it first"
            raise RobotError(Code.INVALID_GOAL, why)
        gaps = np.linalg.norm(self.start_poses[:, :3, 3] - base_from_tcp[:3, 3], axis=1)
        traces = np.einsum("nij,ij->n", self.start_poses[:, :3, :3], base_from_tcp[:3, :3])
        turns = np.arccos(np.clip((traces - 1) / 2, -1, 1))
        misfits = np.maximum(gaps / START_TOLERANCE_M, turns / START_TOLERANCE_RAD)
        if misfits[nearest := misfits.argmin()] > 1:
            raise RobotError(
                Code.WRONG_CELL,
                f"the hand is {gaps[nearest]:.2f} m and {np.degrees(turns[nearest]):.0f} degrees "
                "from the nearest pose that these weights can start in, at "
                f"{self.start_poses[nearest, :3, 3].round(2).tolist()}; move it there first",
            )

    def save(self, path: Path) -> None:
        header = _Header(**vars(self) | {"start_poses": self.start_poses.round(4).tolist()})
        write_arrays(path, KIND, VERSION, self.arrays, header.model_dump(mode="json"))

    @classmethod
    def load(cls, path: Path = SHIPPED_WEIGHTS) -> "Checkpoint":
        arrays, info = read_weights(path, KIND, VERSION)
        try:
            header = _Header.model_validate(info)
        except ValidationError as error:
            raise InputError(f"{path} has a malformed header: {describe(error)}") from None
        starts = np.reshape(header.start_poses, (-1, 4, 4))
        return cls(arrays, header.planner, header.policy, header.setup, starts, header.history)
