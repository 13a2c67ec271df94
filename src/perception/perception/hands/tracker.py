"""One hand's path, from the frames of two cameras that are not synchronised."""

from bisect import bisect_left
from collections import deque
from typing import Literal

import numpy as np

from perception.hands.finder import HandFinder
from perception.hands.identity import HandIdentity, Side
from perception.hands.landmarks import Detection
from perception.hands.matching import Sighting, hands_at, match
from perception.hands.networks import Model
from perception.hands.smoothing import PathSmoother
from perception.hands.triangulation import project
from robot_core.errors import InputError
from robot_core.hand_track import HandSample
from robot_core.poses import Array
from robot_core.stereo import StereoCalibration

type View = Literal["left", "right"]
VIEWS: tuple[View, View] = ("left", "right")

MAX_LAG_S = 0.5  # A camera that is this far behind the other counts as silent.
_EXPECT_FOR_S = 0.5  # A lost hand is first looked for where it last was.


class StereoHandTracker:
    """Gives one sample for each left frame; the right view is interpolated to that time.

    While the left camera is silent, the right one's frames mark the gap.
    """

    def __init__(
        self, calibration: StereoCalibration, side: Side = "either", model: Model = "lite"
    ) -> None:
        self._calibrated = {"left": calibration.left, "right": calibration.right}
        self._cameras = dict(self._calibrated)
        self._finders = {view: HandFinder(model) for view in VIEWS}
        self._sightings: dict[View, deque[Sighting]] = {view: deque() for view in VIEWS}
        self._newest = dict.fromkeys(VIEWS, -np.inf)
        self._identity, self._smoother = HandIdentity(side), PathSmoother()
        self._settled_until = -np.inf

    def add(self, view: View, time: float, rgb: Array) -> list[HandSample]:
        """The samples that this frame makes known, in time order. They trail it by about 0.15 s."""
        return self.merge(view, self.look(view, time, rgb))

    def finish(self) -> list[HandSample]:
        """The samples still held back, once no more frames will come."""
        return self._settle(np.inf) + self._smoother.release(np.inf)

    def look(self, view: View, time: float, rgb: Array) -> Sighting:
        """The slow half of `add`. The two views may do this at once, between calls of `merge`."""
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8:
            raise InputError(f"an image must be 8-bit RGB, not {rgb.dtype} of shape {rgb.shape}")
        if not np.isfinite(time):
            raise InputError(f"a {view} image has the time {time}")
        camera = self._cameras[view].camera
        if rgb.shape[:2] != (camera.height, camera.width):
            self._cameras[view] = self._calibrated[view].resized(rgb.shape[1], rgb.shape[0], view)
        if rgb.strides[1:] != (3, 1):  # OpenCV would copy it for every crop.
            rgb = np.ascontiguousarray(rgb)
        finder, known = self._finders[view], self._identity
        if known.last is None or time - known.seen_at > _EXPECT_FOR_S:
            return Sighting(time, finder.survey(time, rgb))
        find = finder.follow if known.seen_at == self._settled_until else finder.survey
        return Sighting(time, find(time, rgb, project(self._cameras[view], known.last.points)))

    def merge(self, view: View, sighting: Sighting) -> list[HandSample]:
        """The quick half of `add`. A frame no newer than its camera's last is ignored."""
        if sighting.time <= self._newest[view]:
            return []
        self._newest[view] = sighting.time
        self._sightings[view].append(sighting)
        return self._settle(max(self._newest["right"], self._newest["left"] - MAX_LAG_S))

    def _settle(self, until: float) -> list[HandSample]:
        lefts, rights, samples = self._sightings["left"], self._sightings["right"], []
        while lefts and lefts[0].time <= until:
            left = lefts.popleft()
            samples += self._conclude(left.time, left.hands, self._right_hands_at(left.time))
        while rights and rights[0].time < self._newest["right"] - MAX_LAG_S:
            if rights[0].time <= self._newest["left"] + MAX_LAG_S / 2:
                rights.popleft()
            else:
                samples += self._conclude(rights.popleft().time, [], [])
        return samples

    def _right_hands_at(self, time: float) -> list[Detection]:
        rights = self._sightings["right"]
        if not rights:
            return []
        after = bisect_left(rights, time, key=lambda sighting: sighting.time)
        return hands_at(time, rights[max(after - 1, 0)], rights[min(after, len(rights) - 1)])

    def _conclude(
        self, time: float, in_left: list[Detection], in_right: list[Detection]
    ) -> list[HandSample]:
        if time <= self._settled_until:
            return []
        self._settled_until = time
        hands = match(self._cameras["left"], self._cameras["right"], in_left, in_right)
        return self._smoother.add(time, self._identity.choose(time, hands))
