"""Checks of this computer and its files."""

import os
import platform
import resource
from collections.abc import Iterator
from pathlib import Path

from robot_bringup.doctor.findings import Finding, judged, tried
from robot_core.cell import Cell
from robot_core.setup import Setup

_CONTROL_PRIORITY = 98


def real_time() -> Iterator[Finding]:
    """Only warnings, since the arm's driver may run on another computer."""
    is_real_time = "PREEMPT_RT" in platform.version()
    yield judged(
        "real-time kernel",
        is_real_time,
        f"{platform.release()} is {'' if is_real_time else 'not '}a PREEMPT_RT kernel",
        "The computer that runs Franka's driver needs one: `sudo pro enable realtime-kernel`.",
        "warning",
    )
    most = resource.getrlimit(resource.RLIMIT_RTPRIO)[1]
    yield judged(
        "real-time priority",
        most >= _CONTROL_PRIORITY or most == resource.RLIM_INFINITY or os.geteuid() == 0,
        f"this user's limit is {most}",
        "For Franka's driver, add `USER - rtprio 99` and `USER - memlock unlimited` to "
        "/etc/security/limits.conf, and log in again.",
        "warning",
    )


def for_grasping(
    cell: Cell,
    weights: Path | None,
    segmenter: str,
    segmenter_weights: Path | None,
    simulated: bool,
) -> Iterator[Finding]:
    from gdn_grasping.planner import GraspPlanner
    from gdn_grasping.weights import SHIPPED_WEIGHTS, Weights
    from perception.segmenters import segmenter_named

    def calibration() -> str:
        rms_mm = cell.hand_eye.rms_mm
        return "imported" if rms_mm is None else f"a residual of {rms_mm:.1f} mm"

    def grasp_weights() -> str:
        GraspPlanner(Weights.load(path := weights or SHIPPED_WEIGHTS))
        return str(path)

    def segmenting() -> str:
        segmenter_named(segmenter, segmenter_weights)
        return segmenter

    yield tried("box", lambda: f"at {list(cell.box.center)}", "Add `box` to the cell file.")
    if not simulated:
        remedy = (
            "Run `pickplay calibrate hand-eye`, and name its file in cameras.depth.calibration."
        )
        yield tried("calibration", calibration, remedy)
    yield tried("weights", grasp_weights, "Give --weights a file from `pickplay train gdn`.")
    yield tried("segmenter", segmenting, "Set FastSAM up, or launch with segmenter:=depth.")


def for_prompts(cell: Cell, weights: Path | None, simulated: bool) -> Iterator[Finding]:
    from mimicplay_control.checkpoint import Checkpoint
    from mimicplay_control.model import Model
    from mimicplay_control.shipped import SHIPPED_WEIGHTS

    def fitting_weights() -> str:
        checkpoint = Checkpoint.load(path := weights or SHIPPED_WEIGHTS)
        checkpoint.check_setup(Setup.of(cell, simulated))
        Model(checkpoint)
        return str(path)

    yield tried(
        "calibration",
        lambda: f"cameras {cell.stereo.baseline:.2f} m apart",
        "Run `pickplay calibrate stereo`, and name its file in cameras.calibration.",
    )
    remedy = "Record in this cell, run `pickplay train planner` and `policy`, and give --weights."
    yield tried("weights", fitting_weights, remedy)
