"""What every case is given, and the ways to time it. A case returns its times in seconds."""

import itertools
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from robot_core.errors import PickplayError

LARGE = 10


@dataclass(frozen=True)
class Job:
    folder: Path  # For the inputs of this size.
    scale: int  # 1, or LARGE.
    seed: int
    repeats: int
    segmenter_weights: Path | None
    peer: str | None

    @property
    def few(self) -> range:
        """For what takes seconds."""
        return range(self.repeats if self.scale == 1 else 1)

    @property
    def many(self) -> range:
        return range(7 * self.repeats)

    def frames(self, kind: str = "frames") -> list[Path]:
        return sorted((self.folder / kind).iterdir())


def timed(run: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    run(*arguments)
    return time.perf_counter() - started


def intervals(results: Iterable[object]) -> list[float]:
    """From each result to the next."""
    moments = [time.perf_counter() for _ in results]
    return [later - earlier for earlier, later in itertools.pairwise(moments)]


def python(*arguments: object) -> str:
    return output_of([sys.executable, "-P", *arguments])


def pickplay(*arguments: object) -> str:
    return python("-m", "robot_bringup", *arguments)


def output_of(command: list[object]) -> str:
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if run.returncode:
        raise PickplayError(f"{' '.join(run.args)} failed: {run.stderr}")
    return run.stdout


@contextmanager
def running(*arguments: object) -> Iterator[Iterator[str]]:
    """The lines that a `pickplay` command prints. It gets Ctrl-C when the block ends."""
    command = [sys.executable, "-P", "-m", "robot_bringup", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout is not None
        try:
            yield process.stdout
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


def await_line(lines: Iterator[str], text: str) -> None:
    said = ""
    for line in lines:
        if text in line:
            return
        said += line
    raise PickplayError(f"the command ended before it said {text!r}: {said}")
