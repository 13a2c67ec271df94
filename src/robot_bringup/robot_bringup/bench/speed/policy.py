"""A step of the policy with its planner, from the cameras' images to the servo's target."""

from collections.abc import Iterator

import cv2
import numpy as np

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.follower import Follower
from mimicplay_control.hand_path import HandPath
from mimicplay_control.model import Model
from mimicplay_control.prompt import Prompt
from mimicplay_control.senses import Senses
from mimicplay_control.shipped import DEFAULT_TASK, shipped_prompt
from robot_bringup.bench.speed.timing import Job, timed
from robot_core.episodes import shrunk
from robot_core.hand import MAX_OPENING_M
from robot_core.poses import Array, make_pose
from robot_core.video import read_video


def shipped(job: Job) -> list[float]:
    return _steps(job, Model(Checkpoint.load()))


def reference(job: Job) -> list[float]:
    return _steps(job, Model(Checkpoint.load(job.folder / "reference_weights")))


def views(job: Job) -> Iterator[dict[str, Array]]:
    """From a prompt. The wrist's image is half as wide as the others."""
    width, height = (640, 480) if job.scale == 1 else (2048, 1536)
    for _, (_, frame) in zip(
        range(10 * len(job.many)), read_video(shipped_prompt(DEFAULT_TASK)), strict=False
    ):
        left, right = (cv2.resize(half, (width, height)) for half in np.hsplit(frame, 2))
        yield {"left": left, "right": right, "wrist": shrunk(left, (width // 2, height // 2))}


def _steps(job: Job, model: Model) -> list[float]:
    """The path and the goal's features are made up, as a step takes as long on any."""
    path = HandPath(np.linspace([0.4, -0.3, 0.2], [0.6, 0.3, 0.1], 250), np.zeros(250, bool))
    features = np.zeros((len(path), 2 * model.side_size.features), np.float32)
    follower, pose = Follower(model, Prompt(features, path)), make_pose(position=path.positions[0])
    senses = (Senses(0.0, images, {}, pose, np.zeros(7), MAX_OPENING_M) for images in views(job))
    return [timed(follower.step, now) for now in senses]
