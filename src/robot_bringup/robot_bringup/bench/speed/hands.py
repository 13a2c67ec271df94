"""Tracking a hand through two videos, in Python, beside MediaPipe's own pipeline."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from perception.hands.alignment import Alignment
from perception.hands.offline import track_videos
from robot_bringup.bench.speed.timing import Job, intervals
from robot_core.cell import DESK_CELL, load_cell


def videos_of(job: Job) -> tuple[Path, Path]:
    return job.folder / "videos" / "left.mp4", job.folder / "videos" / "right.mp4"


def ours(job: Job) -> list[float]:
    return intervals(
        track_videos(*videos_of(job), load_cell(DESK_CELL).stereo, alignment=Alignment())
    )


def mediapipe(job: Job) -> list[float]:
    return intervals(plain_loop(*videos_of(job)))


def plain_loop(left: Path, right: Path, complexity: int = 1) -> Iterator[bool]:
    """MediaPipe's own pipeline on each view in turn. Complexity 1 is its default."""
    from mediapipe.python.solutions.hands import Hands

    captures = [cv2.VideoCapture(str(path)) for path in (left, right)]
    settings = {"max_num_hands": 1, "model_complexity": complexity}
    with Hands(**settings) as one, Hands(**settings) as other:
        while True:
            frames = [capture.read() for capture in captures]
            if not all(ok for ok, _ in frames):
                return
            results = [
                hands.process(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
                for hands, (_, bgr) in zip((one, other), frames, strict=True)
            ]
            yield all(result.multi_hand_landmarks for result in results)
