"""A bag's topics as messages, read in step with each other and decoded only when used."""

import struct
from collections.abc import Iterator
from typing import Any

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState

from robot_bringup.bags.reader import Bag
from robot_bringup.replay.results import SAME_TIME_S
from robot_bringup.replay.topics import Sample
from robot_bringup.ros.replay.compressed import decompressed
from robot_core.errors import InputError
from robot_core.ros.geometry import DEPTH_UNITS_M

_TYPES = {
    f"sensor_msgs/msg/{t.__name__}": t for t in (CameraInfo, CompressedImage, Image, JointState)
}


def decoded(data: bytes, kind: Any, topic: str) -> Any:
    try:
        return deserialize_message(data, kind)
    except Exception:  # rclpy has no public type for this.
        raise InputError(f"a message on {topic} is not a valid {kind.__name__}") from None


def messages_on(bag: Bag, topic: str, kind: Any) -> Iterator[Any]:
    return (decoded(data, kind, topic) for data in bag.messages(topic))


class Track:
    """A sensor's topic. It only moves forwards, and holds two messages."""

    def __init__(self, bag: Bag, topic: str) -> None:
        self.topic, self._type = topic, _TYPES[bag.types[topic]]
        self._rest = ((_stamp(data), data) for data in bag.messages(topic))
        self._last: tuple[float, bytes] | None = None
        self._next = next(self._rest, None)

    @property
    def next_stamp(self) -> float | None:
        return self._next[0] if self._next else None

    def stamps(self) -> Iterator[float]:
        """Steps through every message; `current` is the one of each stamp."""
        while self._next:
            yield self._advance()

    def current(self) -> Any:
        return self._last and self._decode(self._last[1])

    def newest(self, time: float) -> Any:
        """The last message that is stamped no later than `time`, or None."""
        self._advance_to(time)
        return self.current()

    def nearest(self, time: float, within_s: float) -> Any:
        self._advance_to(time)
        near = [m for m in (self._last, self._next) if m and abs(m[0] - time) < within_s]
        return self._decode(min(near, key=lambda m: abs(m[0] - time))[1]) if near else None

    def _advance_to(self, time: float) -> None:
        while self._next and self._next[0] <= time + SAME_TIME_S:
            self._advance()

    def _advance(self) -> float:
        assert self._next is not None
        self._last, self._next = self._next, next(self._rest, None)
        return self._last[0]

    def _decode(self, data: bytes) -> Any:
        message = decoded(data, self._type, self.topic)
        return decompressed(message) if isinstance(message, CompressedImage) else message


def _stamp(data: bytes) -> float:
    """A header comes first, after four bytes that give the byte order."""
    sec, nanosec = struct.unpack_from("<iI" if data[1:2] == b"\1" else ">iI", data.ljust(12), 4)
    return float(sec + nanosec * 1e-9)


def sample_topics(bag: Bag) -> tuple[dict[str, Sample], list[str]]:
    """What each sensor's topic holds, and why some cannot be used."""
    samples, problems = {}, []
    for topic in (topic for topic, kind in bag.types.items() if kind in _TYPES):
        track = Track(bag, topic)
        try:
            if next(track.stamps(), None) is not None:
                samples[topic] = _sample(track.current())
        except InputError as error:
            problems.append(f"{topic} is left out: {error}")
    return samples, problems


def _sample(message: Any) -> Sample:
    if isinstance(message, JointState):
        return Sample("joints", joints=message.name)
    frame, size = message.header.frame_id, (message.width, message.height)
    if isinstance(message, CameraInfo):
        return Sample("info", frame, size)
    return Sample("depth" if message.encoding in DEPTH_UNITS_M else "color", frame, size)
