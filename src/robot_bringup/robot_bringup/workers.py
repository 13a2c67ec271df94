"""Many independent jobs on several cores, with a progress bar."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from rich.console import Console
from rich.progress import track


def run_all[R](
    job: Callable[..., R], arguments: Sequence[tuple[Any, ...]], workers: int | None, label: str
) -> list[R]:
    """By default there is one worker a core."""
    count = workers or len(os.sched_getaffinity(0))
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))
    try:
        futures = [pool.submit(job, *each) for each in arguments]
        return [f.result() for f in track(futures, label, console=Console(stderr=True))]
    finally:
        pool.shutdown(cancel_futures=True)
