"""Reading videos as cameras and phones save them, and writing MP4 files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from robot_core.camera import MAX_PIXELS
from robot_core.errors import InputError
from robot_core.poses import Array
from robot_core.replacing import replacing


def read_video(path: Path) -> Iterator[tuple[float, Array]]:
    """Each frame's time in seconds from the first, and its upright RGB image, one at a time."""
    with open_video(path) as file:
        converter, first, last = VideoReformatter(), None, -1.0
        for frame in file.decode(video=0):
            if (stamp := frame.time) is None:
                raise InputError(f"{path} has no timestamps; put it in an MP4 or MKV file")
            first = stamp if first is None else first
            if stamp - first <= last:  # Some recorders stamp two frames alike.
                continue
            last = stamp - first
            rgb = converter.reformat(frame, format="rgb24").to_ndarray()
            turns = round(frame.rotation / 90)
            yield last, np.ascontiguousarray(np.rot90(rgb, turns)) if turns else rgb
        if first is None:
            raise InputError(f"{path} holds no frames")


def video_duration(path: Path) -> float | None:
    """In seconds, if the file states it."""
    with open_video(path) as file:
        return file.duration / av.time_base if file.duration else None


def video_rate(path: Path) -> float:
    """The mean number of frames a second."""
    with open_video(path) as file:
        stream = file.streams.video[0]
        return float(stream.average_rate or stream.guessed_rate or 30)


@contextmanager
def open_video(path: Path) -> Iterator[InputContainer]:
    if not path.is_file():
        raise InputError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    try:
        # An absolute path is never taken for a protocol's name, whatever colons it holds.
        with av.open(str(path.absolute())) as file:
            if not file.streams.video:
                raise InputError(f"{path} holds no video")
            codec = file.streams.video[0].codec_context
            if codec.width * codec.height > MAX_PIXELS:
                raise InputError(
                    f"{path} is {codec.width}x{codec.height}, above the limit of "
                    f"{MAX_PIXELS:,} pixels"
                )
            yield file
    except av.FFmpegError as error:
        why = error.strerror
        raise InputError(f"{path} is damaged, cut short or not a video: {why}") from None


class VideoWriter:
    """H.264 in MP4. The file appears at `close`; a `with` block that fails leaves none."""

    def __init__(self, path: Path, width: int, height: int, rate: float, crf: int = 23) -> None:
        if width % 2 or height % 2:
            raise InputError(f"a video needs an even width and height, not {width}x{height}")
        self._shape = (height, width, 3)
        with ExitStack() as stack:
            sink = stack.enter_context(replacing(path))
            self._file = stack.enter_context(av.open(sink, "w", format="mp4"))
            self._stream = self._file.add_stream(
                "libx264",
                Fraction(rate).limit_denominator(1001),
                options={"preset": "veryfast", "crf": str(crf)},
            )
            codec = self._stream.codec_context
            codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
            stack.push(self._flush)
            self._stack = stack.pop_all()

    def write(self, rgb: Array) -> None:
        if rgb.shape != self._shape:
            raise InputError(f"a frame of shape {rgb.shape} does not fit a video of {self._shape}")
        self._file.mux(self._stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    def _flush(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._file.mux(self._stream.encode())
