"""The weights file: a planner, a policy once one is trained, and the cell they belong to."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel, ValidationError

from mimicplay_control.hand_path import ROBOT_CLOSED_M
from mimicplay_control.planner import LatentPlanner
from mimicplay_control.policy import Policy
from mimicplay_control.shipped import SHIPPED_WEIGHTS
from mimicplay_control.sizes import PlannerSize, PolicySize
from robot_core.errors import Code, InputError, RobotError
from robot_core.poses import Array
from robot_core.setup import Setup
from robot_core.storage import read_arrays, write_arrays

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
    planner: LatentPlanner
    policy: Policy | None = None
    setup: Setup | None = None  # None if other people's files were trained on.
    start_poses: Array = field(default_factory=lambda: np.empty((0, 4, 4)))  # Of the hand.
    history: list[dict[str, Any]] = field(default_factory=list)  # One entry a training run.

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
        header = _Header(
            planner=self.planner.size,
            policy=self.policy.size if self.policy else None,
            setup=self.setup,
            start_poses=self.start_poses.round(4).tolist(),
            history=self.history,
        )
        arrays = {
            name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().numpy()
            for name, tensor in self.networks().state_dict().items()
        }
        write_arrays(path, KIND, VERSION, arrays, header.model_dump(mode="json"))

    @classmethod
    def load(cls, path: Path = SHIPPED_WEIGHTS) -> "Checkpoint":
        arrays, info = read_arrays(path, KIND, VERSION)
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise InputError(f"{path} holds weights that are not finite")
        try:
            header = _Header.model_validate(info)
            policy = Policy(header.policy, header.planner.width) if header.policy else None
            starts = np.reshape(header.start_poses, (-1, 4, 4))
            loaded = cls(
                LatentPlanner(header.planner), policy, header.setup, starts, header.history
            )
            tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
            loaded.networks().eval().load_state_dict(tensors)
        except (ValidationError, RuntimeError) as error:
            raise InputError(f"{path} does not match the networks it describes: {error}") from None
        return loaded

    def networks(self) -> torch.nn.Module:
        return torch.nn.ModuleDict({"planner": self.planner, "policy": self.policy})  # type: ignore[dict-item]
