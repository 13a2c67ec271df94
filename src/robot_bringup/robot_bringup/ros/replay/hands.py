"""The left and right views through the hand tracker."""

import heapq
from collections.abc import Iterator

from robot_interfaces.msg import HandState
from robot_interfaces.srv import TrackHand

from robot_bringup.replay.results import Result
from robot_bringup.ros.replay.source import Source, bad_frames_noted, succeeded
from robot_bringup.ros.replay.tracks import messages_on
from robot_bringup.ros.sessions import Session
from robot_core.ros import geometry, names
from robot_core.ros.clients import raise_for


class HandReplay:
    def __init__(self, source: Source) -> None:
        _ = source.cell.stereo
        self.source, self._tracks = source, {v: source.track(v) for v in ("left", "right")}

    def recorded(self) -> Iterator[Result]:
        return map(_result, messages_on(self.source.bag, names.HAND, HandState))

    def run(self, session: Session) -> Iterator[Result]:
        track_hand = session.service(TrackHand, names.TRACK_HAND)
        # The merge takes a track's next message only once its last has been used.
        frames = heapq.merge(*map(self._frames, self._tracks))
        for time, view in self.source.chosen(frames, lambda frame: frame[0]):
            failure = Result(job="hands", time=time)
            with bad_frames_noted(failure):
                image = self._tracks[view].current()
                reply = track_hand(TrackHand.Request(views=[view], images=[image]))
                if succeeded(reply, failure):
                    yield from map(_result, reply.states)
            if failure.message:
                yield failure
        raise_for((reply := track_hand(TrackHand.Request())).status)
        yield from map(_result, reply.states)

    def _frames(self, view: str) -> Iterator[tuple[float, str]]:
        return ((time, view) for time in self._tracks[view].stamps())


def _result(state: HandState) -> Result:
    time = geometry.stamp_of(state)
    if not state.tracked:
        return Result(job="hands", time=time, status="NO_HAND")
    return Result(job="hands", time=time, position=geometry.xyz(state.palm).round(6).tolist())
