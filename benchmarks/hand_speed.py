"""The hand tracker's speed beside a plain MediaPipe loop, and its memory over a long video.

python benchmarks/hand_speed.py DATA [--rounds 3] [--minutes 10]

DATA is the folder that PICKPLAY_DATA names. Run it on an idle machine. `speed_up` compares
the defaults of both: the lite model for ours, and the full one for MediaPipe.
"""

# ruff: noqa: E402 (the process is tuned before numpy loads)
from robot_core.process import tune_process

tune_process()

import argparse
import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import av
import numpy as np

from perception.hands.networks import Model
from perception.hands.offline import track_videos
from robot_bringup.bench.speed.hands import plain_loop
from robot_core.stereo import StereoCalibration
from robot_core.video import video_duration

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from hands.real_clip import real_clip


def timed(run: Callable[[], list[bool]]) -> tuple[float, float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    tracked = run()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return len(tracked) / wall, 1000 * cpu / len(tracked), float(np.mean(tracked))


def speed(left: Path, right: Path, calibration: StereoCalibration, rounds: int) -> dict:
    """Ours includes loading the networks, lining the videos up, triangulating and filtering."""
    import mediapipe  # noqa: F401  (Its second of importing is not to be timed.)

    def ours(model: Model) -> list[bool]:
        return [sample.tracked for sample in track_videos(left, right, calibration, model=model)]

    runs = {
        "plain": lambda: list(plain_loop(left, right)),
        "ours": lambda: ours("lite"),
        "plain_lite": lambda: list(plain_loop(left, right, 0)),
        "ours_full": lambda: ours("full"),
    }
    medians = np.median([[timed(run) for run in runs.values()] for _ in range(rounds)], axis=0)
    keys = ("pairs_per_s", "cpu_ms_per_pair", "tracked")
    result = {
        name: dict(zip(keys, row.round(3).tolist(), strict=True))
        for name, row in zip(runs, medians, strict=True)
    }
    return {**result, "speed_up": round(medians[1, 0] / medians[0, 0], 2)}


def repeat(source: Path, target: Path, times: int) -> None:
    with av.open(target, "w") as file, av.open(source) as clip:
        stream = file.add_stream_from_template(clip.streams.video[0])
        length = clip.streams.video[0].duration
        for turn in range(times):
            clip.seek(0)
            for packet in clip.demux(video=0):
                if packet.size:
                    packet.pts, packet.dts = packet.pts + turn * length, packet.dts + turn * length
                    packet.stream = stream
                    file.mux(packet)


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def memory(left: Path, right: Path, calibration: StereoCalibration, minutes: float) -> dict:
    peaks: dict[int, float] = {}
    tracked = frames = 0
    with tempfile.TemporaryDirectory() as folder:
        long = Path(folder) / "left.mp4", Path(folder) / "right.mp4"
        for source, target in zip((left, right), long, strict=True):
            repeat(source, target, int(np.ceil(60 * minutes / video_duration(left))))
        for sample in track_videos(*long, calibration):
            minute = int(sample.time // 60)
            peaks[minute] = max(peaks.get(minute, 0), round(resident_mb(), 1))
            tracked, frames = tracked + sample.tracked, frames + 1
    return {"frames": frames, "tracked": tracked, "peak_mb_each_minute": list(peaks.values())}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="of the speed test; 0 skips it")
    parser.add_argument("--minutes", type=float, default=10, help="of the long video; 0 skips it")
    arguments = parser.parse_args()
    clip = real_clip(arguments.data)
    # Memory first, before MediaPipe's own library is loaded.
    if arguments.minutes:
        print(json.dumps(memory(*clip, arguments.minutes)), flush=True)
    if arguments.rounds:
        print(json.dumps(speed(*clip, arguments.rounds)), flush=True)
