"""What a node made of one frame, and whether that is worse than it was."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from scipy.spatial.transform import Rotation

from robot_core.errors import InputError, describe
from robot_core.poses import Array

type Job = Literal["grasp", "hands", "policy"]

SAME_TIME_S = 1e-4
_METRES_A_RADIAN, _MAX_SCORE_LOSS = 0.05, 0.1


class Result(BaseModel):
    """A line of the report. The pose is the best grasp's, the palm's or the policy's target."""

    model_config = ConfigDict(allow_inf_nan=False)

    format_version: Literal[1] = 1
    job: Job
    time: float
    status: str = "OK"
    message: str | None = None
    position: tuple[float, float, float] | None = None
    quaternion: tuple[float, float, float, float] | None = None
    objects: int | None = None
    score: float | None = None
    grip: bool | None = None
    progress: float | None = None
    off_mm: float | None = None
    worse: str | None = None
    other_poses: Sequence[Any] = Field(default=(), exclude=True)

    @property
    def poses(self) -> Array:
        """Rows of a position and a quaternion."""
        own = [*(self.position or ()), *(self.quaternion or (0, 0, 0, 1))]
        return np.array([own, *self.other_poses])


def read_results(path: Path, job: Job) -> Iterator[Result]:
    """From a report that `--json` printed."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if line.strip() and '"summary"' not in line:
                try:
                    result = Result.model_validate_json(line)
                except ValidationError as error:
                    raise InputError(f"{path}, line {number}: {describe(error)}") from None
                if result.job == job:
                    yield result


@dataclass
class Comparison:
    """Runs beside a job's results, and holds only counts."""

    references: Iterator[Result]
    tolerance_m: float
    statuses: Counter[str] = field(default_factory=Counter)
    compared: int = 0
    worse: int = 0
    most_off_mm: float = 0.0
    _next: Result | None = None

    def judge(self, result: Result) -> Result:
        self.statuses[result.status] += 1
        while self._next is None or self._next.time < result.time - SAME_TIME_S:
            self._next = next(self.references, None)
            if self._next is None:
                return result
        if self._next.time < result.time + SAME_TIME_S:
            if result.position and self._next.position:
                result.off_mm = round(1000 * _distance(result.poses, self._next.poses[0]), 2)
                self.most_off_mm = max(self.most_off_mm, result.off_mm)
            result.worse = self._fault(result, self._next)
            self.compared += 1
            self.worse += bool(result.worse)
        return result

    def _fault(self, result: Result, reference: Result) -> str | None:
        if reference.status != "OK":
            return None
        if result.status != "OK":
            return "it had a result"
        if (result.off_mm or 0) > 1000 * self.tolerance_m:
            return "the pose moved"
        if result.grip != reference.grip:
            return "the grip changed"
        return (
            "the score fell"
            if (result.score or 0) < (reference.score or 0) - _MAX_SCORE_LOSS
            else None
        )


def _distance(poses: Array, reference: Array) -> float:
    """To the nearest of the poses. The hand is the same turned half round."""
    turns = Rotation.from_quat(reference[3:]).inv() * Rotation.from_quat(poses[:, 3:])
    angles = np.minimum(turns.magnitude(), (turns * Rotation.from_quat([0, 0, 1, 0])).magnitude())
    gaps = np.linalg.norm(poses[:, :3] - reference[:3], axis=1)
    return float((gaps + _METRES_A_RADIAN * angles).min())
