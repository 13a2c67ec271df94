"""The .mkv files that k4arecorder writes, read without the Kinect SDK."""

import itertools
import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np

from perception.cameras.capture import Capture
from perception.cameras.kinect_calibration import KinectCalibration
from robot_core.errors import InputError
from robot_core.frames import Frame, depth_in_metres
from robot_core.poses import Array
from robot_core.video import open_video

_SAME_CAPTURE_S = 1 / 60
_COLOR_SIZE = 1280, 720  # Depth is registered to this if no colour was recorded.
_WAIT_FOR_COLOR = 5  # Captures. The first of a recording often has none.


def read_captures(path: Path) -> Generator[Capture]:
    """Those that hold depth. An image must be asked for before the next capture is."""
    with open_video(path) as file:
        tracks = {stream.metadata.get("title"): stream for stream in file.streams.video}
        attached = [s.data for s in file.streams.attachments if s.name == "calibration.json"]
        if "DEPTH" not in tracks or not attached:
            raise InputError(f"{path} is not a Kinect recording with depth and its calibration")
        depth, color = tracks["DEPTH"], tracks.get("COLOR")
        color_size = _size(color) if color else _COLOR_SIZE
        calibration = KinectCalibration.parse(attached[0], _size(depth), color_size)
        if color:  # Or the decoder would paint over what is missing from a damaged JPEG.
            color.codec_context.options = {"err_detect": "explode"}

        def registered(packet: Any) -> Array | None:
            # Not through the decoder: once ffmpeg has cut a file, it takes depth for colour.
            width, height = _size(depth)
            if packet.size != 2 * width * height:
                return None
            return calibration.registered(np.frombuffer(packet, ">u2").reshape(height, width))

        start = None
        for packets in _by_capture(file.demux([depth, color] if color else depth)):
            if packet := packets.get("DEPTH"):
                start = _seconds(packet) if start is None else start
                rgb = partial(_decoded, packets.get("COLOR"))
                moment = _seconds(packet) - start
                yield Capture(moment, calibration.color, rgb, partial(registered, packet))


def play_captures(path: Path) -> Generator[Capture]:
    """As a camera would deliver them, over and over."""
    while True:
        start, count = time.monotonic(), 0
        for capture in read_captures(path):
            time.sleep(max(start + capture.time - time.monotonic(), 0))
            count += 1
            yield replace(capture, time=time.monotonic())
        if not count:
            raise InputError(f"{path} holds no depth image")
        time.sleep(0.2)


def load_recorded_frame(path: Path, at_s: float = 0.0) -> Frame:
    """The first whole capture from that time on; without colour if none comes soon."""
    frame = None
    with closing(read_captures(path)) as captures:
        for capture in itertools.islice((c for c in captures if c.time >= at_s), _WAIT_FOR_COLOR):
            if capture.lens and (depth := capture.depth()) is not None:
                latest = Frame(depth_in_metres(depth, 0.001), capture.lens, capture.color())
                if latest.color is not None:
                    return latest
                frame = frame or latest
    if frame is None:
        raise InputError(f"{path} holds no depth image from {at_s:g} s on")
    return frame


def _size(stream: Any) -> tuple[int, int]:
    return stream.codec_context.width, stream.codec_context.height


def _seconds(packet: Any) -> float:
    return float(packet.pts * packet.time_base)


def _by_capture(packets: Any) -> Generator[dict[str, Any]]:
    group: dict[str, Any] = {}
    for packet in (packet for packet in packets if packet.size):
        if any(abs(_seconds(packet) - _seconds(p)) > _SAME_CAPTURE_S for p in group.values()):
            yield group
            group = {}
        group[packet.stream.metadata["title"]] = packet
    yield group


def _decoded(packet: Any) -> Array | None:
    try:
        frames = packet.decode() if packet else []
    except av.FFmpegError:
        return None
    return frames[0].to_ndarray(format="rgb24") if frames else None
