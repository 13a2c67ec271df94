"""What every job of a replay starts from."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from geometry_msgs.msg import Pose

from robot_bringup.bags.reader import Bag
from robot_bringup.replay.results import Result
from robot_bringup.replay.topics import TopicFinder
from robot_bringup.ros.replay.tracks import Track
from robot_core.cell import Cell
from robot_core.errors import Code, InputError


@dataclass(frozen=True)
class Source:
    bag: Bag
    cell: Cell
    topics: TopicFinder
    say: Callable[[str], None]
    start_s: float
    end_s: float

    def chosen[T](self, frames: Iterable[T], time_of: Callable[[T], float]) -> Iterator[T]:
        """Those from the start to the end, which count from the first of them."""
        origin = None
        for frame in frames:
            origin = time_of(frame) if origin is None else origin
            if (elapsed := time_of(frame) - origin) > self.end_s:
                return
            if elapsed >= self.start_s:
                yield frame

    def track(self, role: str) -> Track:
        return Track(self.bag, self.topics.need(role))

    def optional_track(self, role: str) -> Track | None:
        return self.track(role) if self.topics.find(role) else None


def numbers_of(pose: Pose) -> list[float]:
    place, turn = pose.position, pose.orientation
    return [place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]


def pose_fields(pose: Pose) -> dict[str, Any]:
    numbers = [round(number, 6) for number in numbers_of(pose)]
    return {"position": numbers[:3], "quaternion": numbers[3:]}


def succeeded(reply: Any, result: Result) -> bool:
    """A node's refusal is the frame's result."""
    if reply.status.code != Code.OK:
        result.status, result.message = Code(reply.status.code).name, reply.status.message
    return bool(reply.status.code == Code.OK)


@contextmanager
def bad_frames_noted(result: Result) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        result.status, result.message = Code.BAD_FRAME.name, str(error)
