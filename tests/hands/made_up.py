"""A camera pair, a hand's skeleton and video files, made without any outside data."""

from fractions import Fraction

import av
import numpy as np

from perception.hands.landmarks import Detection
from perception.hands.triangulation import project
from robot_core.camera import Camera
from robot_core.poses import look_at, make_pose, transform
from robot_core.stereo import PosedCamera, StereoCalibration

FOCUS = np.array([0.5, 0.0, 0.1])
_LENSES = (
    Camera(640, 480, 530, 528, 322, 236, (-0.12, 0.05, 0.001, -0.001, 0.0)),
    Camera(800, 600, 640, 641, 395, 305, (0.06, -0.04, 0.0, 0.001, 0.0)),
)
RIG = StereoCalibration(
    PosedCamera(_LENSES[0], look_at((0.9, -0.3, 0.6), FOCUS)),
    PosedCamera(_LENSES[1], look_at((0.85, 0.35, 0.65), FOCUS)),
)


def skeleton(palm):
    """21 landmarks whose palm is at `palm`: fingers that fan out from the wrist and droop."""
    points = [np.zeros(3)]
    for angle, first in zip((0.9, 0.3, 0.05, -0.2, -0.45), (0.03, *[0.09] * 4), strict=True):
        for joint in range(4):
            reach = first + 0.027 * joint
            points.append([reach * np.cos(angle), reach * np.sin(angle), -0.004 * joint**2])
    points = np.array(points)
    return transform(make_pose(position=palm - points[[0, 5, 9, 13, 17]].mean(0)), points)


def wandering(time):
    """A palm's path that does not repeat, at up to half a metre a second."""
    phases = np.array([2.1, 2.9, 3.7]) * time + np.sin(np.array([0.9, 0.5, 1.3]) * time)
    return FOCUS + [0.08, 0.1, 0.05] * np.sin(phases)


def detection(view, palm, rightness=1.0):
    return Detection(project(view, skeleton(palm)), 1.0, rightness)


def write_video(path, frames, rotation=0):
    """From (time, image) pairs. `rotation` asks a player to turn them anticlockwise."""
    with av.open(path, "w") as file:
        stream = None
        for time, rgb in frames:
            if stream is None:
                stream = file.add_stream(
                    "libx264", 30, options={"preset": "ultrafast", "crf": "16"}
                )
                stream.codec_context.height, stream.codec_context.width = rgb.shape[:2]
                stream.codec_context.time_base = Fraction(1, 3000)
                stream.set_display_rotation(rotation)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts, frame.time_base = round(time * 3000), Fraction(1, 3000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path
