"""Running the cases: their inputs, their times and their peak memory."""

import multiprocessing
import os
import pkgutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from robot_bringup.bench.speed.cases import CASES, FEATURES, Case
from robot_bringup.bench.speed.timing import LARGE, Job
from robot_core.errors import InputError

type Row = dict[str, Any]

_MEMORY_PERIOD_S = 0.1
_HEADLINES = {
    "help_ms": ("start-up", "command", "--help"),
    "grasp_demo_start_ms": ("start-up", "ros", "the grasp demo, to motion"),
    "mimic_demo_start_ms": ("start-up", "ros", "the mimic demo, to motion"),
    "frame_to_motion_ms": ("pick", "ros", "frame to motion"),
    "policy_step_ms": ("policy", "python", "a step"),
}


def measure(
    features: Sequence[str], scales: Sequence[int], template: Job, say: Callable[[str], None]
) -> Iterator[Row]:
    """A row for each case and size of input."""
    if unknown := set(features) - set(FEATURES):
        raise InputError(f"the features are {', '.join(FEATURES)}, not {', '.join(unknown)}")
    if "fastsam" in features and not template.segmenter_weights:
        say("FastSAM is left out, as --segmenter-weights is not given.")
        features = [feature for feature in features if feature != "fastsam"]
    with tempfile.TemporaryDirectory(prefix="pickplay-speed-") as folder:
        for case in (case for case in CASES if case.feature in features):
            for scale, given in zip((1, LARGE), case.inputs, strict=False):
                if scale in scales:
                    job = replace(template, folder=Path(folder, str(scale)), scale=scale)
                    yield _row(case, given, job)


def headlines(rows: Sequence[Row]) -> Row:
    """The medians on the usual inputs."""
    usual = {(r["feature"], r["interface"], r["timed"]): r for r in rows if r["scale"] == 1}
    found = {key: usual[case]["median_ms"] for key, case in _HEADLINES.items() if case in usual}
    if policy := usual.get(_HEADLINES["policy_step_ms"]):
        found["reference_policy_step_ms"] = policy["peer"]["median_ms"]
    return found


def _row(case: Case, given: str, job: Job) -> Row:
    job.folder.mkdir(exist_ok=True)
    for name in (name for name in case.needs if not (job.folder / name).exists()):
        _run(f"robot_bringup.bench.speed.inputs:{name}", job)
    row: Row = {"feature": case.feature, "interface": case.interface, "timed": case.timed}
    row |= {"input": given, "scale": job.scale, **_summary(*_run(case.function, job))}
    if case.peer and _is_here(case.peer[0], job):
        peer = _summary(*_run(case.peer[1], job))
        ratio = round(peer["median_ms"] / row["median_ms"], 2)
        row["peer"] = {"name": case.peer[0], **peer, "times_ours": ratio}
    return row


def _is_here(peer: str, job: Job) -> bool:
    return bool({"--peer": job.peer, "MoveIt": find_spec("moveit")}.get(peer, True))


def _summary(seconds: list[float], peak_bytes: int) -> Row:
    median, p99 = (1000 * np.percentile(seconds, [50, 99])).round(1).tolist()
    return {"median_ms": median, "p99_ms": p99, "of": len(seconds), "peak_mb": peak_bytes >> 20}


def _call(function: str, job: Job) -> Any:
    return pkgutil.resolve_name(function)(job)


def _run(function: str, job: Job) -> tuple[Any, int]:
    """Its result, and the peak memory of all the processes that it starts, or else its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        worker = psutil.Process(pool.submit(os.getpid).result())
        future, own, started = pool.submit(_call, function, job), 0, 0
        while wait([future], _MEMORY_PERIOD_S).not_done:
            with suppress(psutil.NoSuchProcess):
                own = max(own, worker.memory_info().rss)
                children = worker.children(recursive=True)
                started = max(started, sum(child.memory_info().rss for child in children))
        return future.result(), started or own
