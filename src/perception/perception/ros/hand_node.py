"""Publishes where a person's hand is, from the left and right cameras' topics."""

import threading
from collections import deque
from functools import partial
from typing import Any, get_args

from robot_interfaces.msg import HandState
from robot_interfaces.srv import TrackHand

from perception.hands.identity import Side
from perception.hands.networks import Model
from perception.hands.tracker import MAX_LAG_S, VIEWS, StereoHandTracker, View
from perception.ros.image_stream import ImageStream, stamped_rgb
from robot_core.errors import InputError
from robot_core.hand_track import HandSample
from robot_core.poses import Array
from robot_core.ros import geometry, names
from robot_core.ros.node import PickplayNode, run_node

_MAX_RATE_HZ = 36.0  # Lets every frame of a 30 Hz camera through, however they jitter.
_RESTART_S = 1.0  # A stamp this far back is a bag or a simulation starting again.
_COMPLAIN_S = 5.0


class HandNode(PickplayNode):
    """Keeps two frames a camera at most, so under load it skips frames instead of lagging."""

    def __init__(self) -> None:
        super().__init__("hand_tracker")
        cell, side, model = (
            self.load_cell(),
            self._choice("hand", Side),
            self._choice("model", Model),
        )
        self._new_tracker = partial(StereoHandTracker, cell.stereo, side, model)
        self._tracker, self._base_frame = self._new_tracker(), cell.arm.base_frame
        self._topics = {"left": cell.cameras.left.topic, "right": cell.cameras.right.topic}
        self._frames: dict[View, deque[tuple[float, Array]]] = {v: deque(maxlen=2) for v in VIEWS}
        self._due = dict.fromkeys(VIEWS, 0.0)
        self._stamps: dict[View, float] = {}
        self._arrived = threading.Event()
        self._publisher = self.create_publisher(HandState, names.HAND, 30)
        if not self.setting("live", True):
            self.serve(TrackHand, names.TRACK_HAND, self._track_given)
            return
        for view in VIEWS:
            ImageStream(self, self._topics[view], partial(self._receive, view))
        self.create_timer(_COMPLAIN_S, self._name_silent_topics)

    def work(self) -> None:
        while not self.stopping.is_set():
            self._arrived.wait(0.1)
            self._arrived.clear()
            for view, frames in self._frames.items():
                if frames:
                    self._track(view, *frames.popleft())
                    self._arrived.set()

    def _choice(self, name: str, kind: Any) -> Any:
        """A parameter that is one of a Literal's values, by default the first."""
        choices = get_args(kind.__value__)
        if (value := self.setting(name, choices[0])) not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {value}")
        return value

    def _receive(self, view: View, stamp: float, rgb: Array) -> None:
        """Thins a faster camera out, by a budget that an early frame can borrow from."""
        early = self._due[view] - stamp
        if 0.5 / _MAX_RATE_HZ < early < _RESTART_S:
            return
        self._due[view] = stamp + 1 / _MAX_RATE_HZ + (early if 0 < early < _RESTART_S else 0)
        self._frames[view].append((stamp, rgb))
        self._arrived.set()

    def _track(self, view: View, stamp: float, rgb: Array) -> None:
        if stamp < self._stamps.get(view, stamp) - _RESTART_S:
            self._tracker, self._stamps = self._new_tracker(), {}
        self._stamps[view] = stamp
        behind = min(self._stamps, key=self._stamps.__getitem__)
        if (lag := stamp - self._stamps[behind]) > MAX_LAG_S:
            self._complain(
                f"{self._topics[behind]} is {lag:.1f} s behind {self._topics[view]}; has it "
                "stopped, or is it stamped by another clock?"
            )
        try:
            for sample in self._tracker.add(view, stamp, rgb):
                self._publisher.publish(self._message(sample))
        except InputError as error:
            self._complain(f"{self._topics[view]}: {error}")

    def _track_given(self, request: TrackHand.Request, response: TrackHand.Response) -> None:
        if not set(request.views) <= set(VIEWS) or len(request.views) != len(request.images):
            raise InputError("each image needs a view, left or right")
        samples = []
        for view, image in zip(request.views, request.images, strict=True):
            samples += self._tracker.add(view, *stamped_rgb(image))
        if not request.images:
            samples, self._tracker = self._tracker.finish(), self._new_tracker()
        response.states = [self._message(sample) for sample in samples]
        for state in response.states:  # For the view.
            self._publisher.publish(state)

    def _name_silent_topics(self) -> None:
        if silent := [self._topics[view] for view in VIEWS if not self._due[view]]:
            self.get_logger().warning(f"no image has come on {' or '.join(silent)}")

    def _complain(self, problem: str) -> None:
        self.get_logger().error(problem, throttle_duration_sec=_COMPLAIN_S)

    def _message(self, sample: HandSample) -> HandState:
        state = HandState(
            tracked=sample.tracked,
            palm=geometry.to_xyz(sample.palm),
            pinch=geometry.to_xyz(sample.pinch),
            opening=sample.opening,
            reprojection_px=sample.reprojection_px,
        )
        state.header.stamp, state.header.frame_id = geometry.to_time(sample.time), self._base_frame
        return state


if __name__ == "__main__":
    run_node(HandNode)
