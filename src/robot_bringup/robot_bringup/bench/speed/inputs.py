"""The cases' inputs, from seeds of their own. Each function fills the folder that has its name."""

import itertools
import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from mimicplay_control.shipped import DEFAULT_TASK, shipped_prompt
from robot_bringup.bench.speed import commands
from robot_bringup.bench.speed.timing import Job, await_line, running
from robot_core.camera import Camera
from robot_core.cell import load_cell
from robot_core.frames import Frame, save_frame
from robot_core.poses import Array, look_at, make_pose
from robot_core.video import VideoWriter, read_video, video_rate
from robot_sim.depth_noise import DepthNoise
from robot_sim.floating_hand import FloatingHand
from robot_sim.layouts import Layout, choose_items
from robot_sim.rendering import Eye
from robot_sim.simulated_cell import SimulatedCell

_SHORT_S = 3
_PROMPT = shipped_prompt(DEFAULT_TASK)


def heap(job: Job, number: int) -> SimulatedCell:
    rng = _rng(job, number)
    return SimulatedCell(
        load_cell(), choose_items(job.scale, None, Layout.HEAP, rng), Layout.HEAP, rng
    )


def frames(job: Job) -> None:
    """Objects strewn on a table, in the default cell's workspace."""
    camera = Camera.from_field_of_view(*((640, 480) if job.scale == 1 else (2048, 1536)), 0.8)
    pose = look_at([0.5, 0.1, 0.6], [0, 0, 0])
    for number in job.many:
        rng = _rng(job, number)
        table = FloatingHand(choose_items(job.scale, None, Layout.HEAP, rng), friction=0.8)
        table.scatter(rng, spread_m=0.022 * job.scale)
        with closing(Eye(table.model, camera.width, camera.height)) as eye:
            eye.aim(table.data, camera, pose)
            depth, color = DepthNoise().apply(eye.depth(), rng), eye.color()
        frame = Frame(depth, camera, color, make_pose(position=[0.5, 0, 0]) @ pose)
        save_frame(frame, job.folder / "frames" / str(number))


def cell_frames(job: Job) -> None:
    for number in job.many:
        with closing(heap(job, number)) as sim:
            save_frame(sim.photograph(with_color=False), job.folder / "cell_frames" / str(number))


def prompt(job: Job) -> None:
    with VideoWriter(job.folder / "prompt" / "long.mp4", 1280, 480, video_rate(_PROMPT)) as video:
        for _ in range(job.scale):
            for _, frame in read_video(_PROMPT):
                video.write(frame)


def videos(job: Job) -> None:
    rate, folder = video_rate(_PROMPT), job.folder / "videos"
    with (
        VideoWriter(folder / "left.mp4", 640, 480, rate) as left,
        VideoWriter(folder / "right.mp4", 640, 480, rate) as right,
    ):
        for frame in itertools.islice(_play(), round(_SHORT_S * job.scale * rate)):
            left.write(frame[:, :640].copy())
            right.write(frame[:, 640:].copy())


def reference_weights(job: Job) -> None:
    """Untrained, which makes no difference to their speed."""
    import torch

    from mimicplay_control.checkpoint import Checkpoint
    from mimicplay_control.model import Model
    from mimicplay_control.networks.planner import LatentPlanner
    from mimicplay_control.networks.policy import Policy
    from mimicplay_control.networks.stored import Networks
    from mimicplay_control.sizes import PRESETS

    torch.manual_seed(0)
    planner, policy = PRESETS["reference"]
    arrays = Networks(LatentPlanner(planner), Policy(policy, planner.width)).arrays()
    checkpoint = Checkpoint(arrays, planner, policy)
    checkpoint.save(job.folder / "reference_weights")
    Model(checkpoint)  # Exports it.


def bag(job: Job) -> None:
    options = "--task", "hard", "--seed", job.seed, "--record", job.folder / "bag"
    with running("demo", "mimic", "--headless", *options) as lines:
        await_line(lines, "of the prompt")
        time.sleep(_SHORT_S * job.scale)


grasp_data, demonstrations = commands.grasp_data, commands.demonstrations


def _rng(job: Job, number: int) -> np.random.Generator:
    return np.random.default_rng([0x5BEED, job.seed, job.scale, number])


def _play() -> Iterator[Array]:
    for task in ("tidy", "hard", "check"):
        yield from (frame for _, frame in read_video(shipped_prompt(task)))
