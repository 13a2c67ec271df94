"""The result of one check."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from robot_core.errors import PickplayError

type Level = Literal["ok", "warning", "fault"]


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    detail: str
    remedy: str = ""


def judged(check: str, good: bool, detail: str, remedy: str, level: Level = "fault") -> Finding:
    return Finding(check, "ok", detail) if good else Finding(check, level, detail, remedy)


def tried(check: str, attempt: Callable[[], str], remedy: str) -> Finding:
    """`attempt` describes what it found, or raises."""
    try:
        return Finding(check, "ok", attempt())
    except PickplayError as error:
        return Finding(check, "fault", str(error), remedy)
