"""Which of a bag's topics plays which part."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from robot_core.cell import PRESETS, Cell
from robot_core.errors import InputError

type Kind = Literal["depth", "color", "info", "joints"]
type Ask = Callable[[str, list[str]], str]  # A role and its candidates, to one of them.

ROLES = "depth", "color", "info", "joints", "left", "right", "wrist"
_TRANSPORT = re.compile("/compressed(Depth)?$")
_NOT_DEPTH = re.compile(r"(^|[/_])(ir|infra\w*|confidence)([/_]|$)")


@dataclass(frozen=True)
class Sample:
    """What a topic's first message shows."""

    kind: Kind
    frame: str = ""
    size: tuple[int, int] = (0, 0)
    joints: Collection[str] = ()


def refuse_to_guess(role: str, candidates: list[str]) -> str:
    listed = ", ".join(candidates)
    raise InputError(f"the {role} topic could be any of {listed}; give --topic {role}=NAME")


class TopicFinder:
    def __init__(
        self, samples: Mapping[str, Sample], cell: Cell, given: Mapping[str, str], ask: Ask
    ) -> None:
        self._samples, self._cell, self._ask = samples, cell, ask
        self._found: dict[str, str | None] = {}
        for role, name in given.items():
            if role not in ROLES:
                raise InputError(f"--topic takes {', '.join(ROLES)}, not {role!r}")
            if (topic := "/" + name.lstrip("/")) not in (fitting := self._of_kind(role)):
                has = ", ".join(fitting) or "none"
                raise InputError(f"the bag has no {role} topic {topic}; it has {has}")
            self._found[role] = topic

    def has(self, role: str) -> bool:
        return bool(self._found.get(role) or self._candidates(role))

    def find(self, role: str) -> str | None:
        if role not in self._found:
            candidates = self._candidates(role)
            several = len(candidates) > 1
            self._found[role] = (
                self._ask(role, candidates) if several else min(candidates, default=None)
            )
        return self._found[role]

    def need(self, role: str) -> str:
        if (topic := self.find(role)) is None:
            has = ", ".join(self._of_kind(role)) or "none of that type"
            raise InputError(f"no topic fits {role}; give --topic {role}=NAME. The bag has {has}")
        return topic

    def _of_kind(self, role: str) -> list[str]:
        kind = role if role in ("depth", "info", "joints") else "color"
        return sorted(topic for topic, sample in self._samples.items() if sample.kind == kind)

    def _candidates(self, role: str) -> list[str]:
        """The cell file's name comes first, then a stock driver's, then whatever fits."""
        topics = self._of_kind(role)
        # An image that is there both raw and compressed is one image.
        topics = [t for t in topics if _raw(t) == t or _raw(t) not in topics]
        if role in ("color", "info"):
            topics = [t for t in topics if self._is_registered(t)]
        elif role == "joints":
            topics = [t for t in topics if set(self._cell.arm.joints) <= {*self._samples[t].joints}]
        for ending in self._usual_endings(role):
            named = [topic for topic in topics if _raw(topic).endswith(ending)]
            if named:
                return [topic for topic in named if _raw(topic) == ending] or named
        if role == "depth":
            return [topic for topic in topics if not _NOT_DEPTH.search(topic)]
        is_view = role in ("left", "right", "wrist")
        return [topic for topic in topics if role in topic.lower()] if is_view else topics

    def _is_registered(self, topic: str) -> bool:
        depth, other = self._samples[self.need("depth")], self._samples[topic]
        return (other.size, other.frame) == (depth.size, depth.frame)

    def _usual_endings(self, role: str) -> list[str]:
        cameras = self._cell.cameras
        if role == "joints":
            return ["/joint_states"]
        if role in ("left", "right", "wrist"):
            return (
                [cameras.color_topics[role]] if cameras.given_left and role in cameras.views else []
            )
        own = getattr(cameras.given_depth, f"{role}_topic", None)
        stock = [names[("color", "depth", "info").index(role)] for names in PRESETS.values()]
        beside = (
            [_raw(self.need("depth")).rpartition("/")[0] + "/camera_info"] if role == "info" else []
        )
        # RealSense's first two parts are a namespace and a name, which users change.
        return [*beside, *filter(None, [own]), *(s.removeprefix("/camera/camera") for s in stock)]


def _raw(topic: str) -> str:
    return _TRANSPORT.sub("", topic)
