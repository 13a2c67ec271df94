"""The desk's subgoals and tasks, and the judge of a run."""

import zlib
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from robot_core.errors import InputError


class Subgoal(StrEnum):
    OPEN = "open drawer"
    CLOSE = "close drawer"
    LAMP = "lamp on"
    RED = "red in drawer"
    GREEN = "green in bowl"
    BLUE = "blue on tray"


# The object and its container.
PUT_AWAY = {
    Subgoal.RED: ("red", "drawer"),
    Subgoal.GREEN: ("green", "bowl"),
    Subgoal.BLUE: ("blue", "tray"),
}
TRAINED = {
    "stow": (Subgoal.OPEN, Subgoal.RED, Subgoal.CLOSE),
    "sort": (Subgoal.LAMP, Subgoal.GREEN, Subgoal.BLUE),
    "tidy": (Subgoal.BLUE, Subgoal.OPEN, Subgoal.RED, Subgoal.LAMP),
    "check": (Subgoal.GREEN, Subgoal.OPEN, Subgoal.LAMP, Subgoal.CLOSE),
}
# No demonstration has these orders. Of their steps from one subgoal to the next, none, two and
# four are new as well.
UNSEEN = {
    "easy": (Subgoal.GREEN, Subgoal.BLUE, Subgoal.OPEN),
    "medium": (Subgoal.LAMP, Subgoal.OPEN, Subgoal.RED, Subgoal.GREEN),
    "hard": (Subgoal.OPEN, Subgoal.BLUE, Subgoal.GREEN, Subgoal.RED, Subgoal.CLOSE, Subgoal.LAMP),
}
TASKS = TRAINED | UNSEEN
SECONDS_PER_SUBGOAL = 25.0  # A run that takes longer has failed.
_DRAWER_ORDERS = "", "open", "open red", "open close", "open red close"


def subgoals_of(task: str) -> tuple[Subgoal, ...]:
    """Of a task in TASKS, or of a new one that is spelled out, such as green+lamp."""
    if task in TASKS:
        return TASKS[task]
    words, known = task.split("+"), {subgoal.name.lower(): subgoal for subgoal in Subgoal}
    if not set(words) <= known.keys():
        raise InputError(
            f"the desk has no task {task!r}; it has {', '.join(TASKS)}, and any order of "
            f"{', '.join(known)}, joined by +"
        )
    drawer = " ".join(word for word in words if word in ("open", "red", "close"))
    if len(set(words)) < len(words) or drawer not in _DRAWER_ORDERS:
        raise InputError(
            f"in {task}, each step may come once, and the drawer's as open, red, close"
        )
    return tuple(known[word] for word in words)


def number_of(task: str) -> int:
    """Gives each task random numbers of its own."""
    return list(TASKS).index(task) if task in TASKS else zlib.crc32(task.encode())


def task_named_in(prompt: Path) -> str | None:
    """By a file name such as tidy.mp4 or tidy_0_0003.hdf5. Only the judge is told."""
    try:
        subgoals_of(name := prompt.stem.partition("_")[0])
    except InputError:
        return None
    return name


def checked_tasks(tasks: Iterable[str]) -> list[str]:
    return [task for task in dict.fromkeys(tasks) if subgoals_of(task)]


class Judge:
    """Notes the order in which subgoals come true."""

    def __init__(self, holding_now: set[Subgoal], reached: Iterable[Subgoal] = ()) -> None:
        self.reached = list(reached)
        self._holding = holding_now

    @classmethod
    def from_report(cls, report: dict[str, list[str]]) -> "Judge":
        """From the simulator's answer over ROS."""
        return cls(set(map(Subgoal, report["holding"])), map(Subgoal, report["reached"]))

    def observe(self, holding_now: set[Subgoal]) -> None:
        for subgoal in sorted(holding_now - self._holding):
            # An object that bounces, or a lamp that is switched on twice, is still one step.
            if self.reached[-1:] != [subgoal]:
                self.reached.append(subgoal)
        self._holding = holding_now

    def count_done(self, task: tuple[Subgoal, ...]) -> int:
        """How many subgoals came in order, before any other, and have not been undone since."""
        for count, subgoal in enumerate(task):
            meant_to_end = subgoal == Subgoal.OPEN and Subgoal.CLOSE in task
            in_turn = self.reached[count : count + 1] == [subgoal]
            if not (in_turn and (meant_to_end or subgoal in self._holding)):
                return count
        return len(task)

    def passes(self, task: tuple[Subgoal, ...]) -> bool:
        """Every subgoal was done, and nothing else."""
        return self.count_done(task) == len(task) == len(self.reached)
