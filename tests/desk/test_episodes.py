import json
import os
import resource
import shutil
import signal
import subprocess
import sys

import h5py
import numpy as np
import pytest
from typer.testing import CliRunner

from mimicplay_control.recording import hand_at
from robot_bringup.cli import app
from robot_core.episodes import Kind, load_episodes, read_episodes
from robot_core.errors import InputError
from robot_core.hand_track import HandSample

WRITE_FOR_EVER = """
import sys, pathlib, numpy as np
from mimicplay_control.recording import Recording
from mimicplay_control.senses import Senses
from robot_core.cell import DESK_CELL, load_cell
from robot_core.episode_writer import EpisodeWriter
from robot_core.episodes import Kind
from robot_core.setup import Setup

setup, rng = Setup.of(load_cell(DESK_CELL), True), np.random.default_rng(0)
for length in (5, 10_000):
    with EpisodeWriter(pathlib.Path(sys.argv[1]), Kind.DEMO, setup) as writer:
        recording = Recording(writer)
        for step in range(length):
            images = {"left": rng.integers(0, 255, (96, 128, 3), np.uint8)}
            senses = Senses(step, images, {"left": step}, np.eye(4), np.zeros(7), 0.08)
            recording.add_robot(senses, np.zeros(7))
            if step == 300:
                print("under way", flush=True)
        recording.keep()
"""


def pickplay(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def robomimic_file(tmp_path):
    rng = np.random.default_rng(0)
    with h5py.File(tmp_path / "lift.hdf5", "w") as file:
        for number in (0, 10, 2):
            demo, steps = file.create_group(f"data/demo_{number}"), 20 + number
            demo["actions"], demo["states"] = rng.uniform(-1, 1, (steps, 7)), np.zeros((steps, 32))
            demo["obs/robot0_eef_pos"] = np.linspace([0, 0, 1], [0.1, 0.1, 0.8], steps)
            demo["obs/robot0_eef_quat"] = np.tile([1.0, 0, 0, 0], (steps, 1))
            demo["obs/robot0_gripper_qpos"] = np.tile([0.02, -0.02], (steps, 1))
            for key in ("agentview_image", "robot0_eye_in_hand_image"):
                demo[f"obs/{key}"] = rng.integers(0, 255, (steps, 84, 84, 3), np.uint8)
        file["mask/train"] = [b"demo_0", b"demo_2"]
    return tmp_path / "lift.hdf5"


def test_a_demonstration_has_robomimics_layout_and_our_version(demos):
    with h5py.File(demos / "stow_500_0000.hdf5") as file:
        demo = file["data/demo_0"]
        steps = demo.attrs["num_samples"]
        assert (file.attrs["format_version"], file["data"].attrs["total"]) == (1, steps)
        assert json.loads(file["data"].attrs["env_args"])["env_kwargs"]["control_freq"] == 20
        assert demo["actions"].shape == (steps, 7)
        assert abs(demo["actions"][:]).max() <= 1
        assert demo["obs/robot0_eye_in_hand_image"].shape == (steps, 96, 128, 3)
        ages = demo["time"][:] - demo["image_time/left"][:]
        assert 0.05 <= ages.min() < ages.max() < 0.25


def test_robomimic_files_load_in_their_own_order(robomimic_file):
    episodes = read_episodes(robomimic_file)
    assert [len(episode) for episode in episodes] == [20, 22, 30]
    first = episodes[0]
    assert (first.kind, first.views, first.setup) == (Kind.DEMO, ("left", "wrist"), None)
    assert np.allclose(first.openings, 0.04)
    assert first.images("left", (32, 24)).shape == (20, 24, 32, 3)


def test_merging_keeps_every_episode_whole(demos, robomimic_file, tmp_path):
    merged = tmp_path / "all.hdf5"
    assert pickplay("data", "merge", demos, robomimic_file, "-o", merged).exit_code == 0
    for old, new in zip(load_episodes([demos, robomimic_file]), read_episodes(merged), strict=True):
        assert (new.task, new.setup) == (old.task, old.setup)
        assert np.array_equal(new.actions, old.actions)
        assert np.array_equal(new.images("wrist", (16, 12)), old.images("wrist", (16, 12)))
    with pytest.raises(InputError, match="exists already"):
        pickplay("data", "merge", demos, "-o", merged)


def test_info_summarises_draws_and_names_each_bad_file(demos, robomimic_file, tmp_path):
    folder, picture = shutil.copytree(demos, tmp_path / "set"), tmp_path / "paths.png"
    good = pickplay("data", "info", folder, "--draw", picture, "--json")
    assert (good.exit_code, json.loads(good.stdout)["tasks"]) == (0, {"sort": 1, "stow": 1})
    assert picture.stat().st_size > 10_000

    os.truncate(folder / "sort_500_0000.hdf5", 100_000)
    with h5py.File(shutil.copy(robomimic_file, folder / "newer.hdf5"), "a") as file:
        file.attrs["format_version"] = 2
    with h5py.File(shutil.copy(robomimic_file, folder / "nan.hdf5"), "a") as file:
        file["data/demo_2/actions"][3] = np.nan
    with h5py.File(shutil.copy(robomimic_file, folder / "frozen.hdf5"), "a") as file:
        file["data/demo_0/obs/agentview_image"][:] = 0
    bad = pickplay("data", "info", folder, "--json")
    assert bad.exit_code == 1
    causes = ("never changes", "not finite", "format version 2", "cut short")
    for problem, cause in zip(json.loads(bad.stdout)["problems"], causes, strict=True):
        assert cause in problem


def test_a_crash_loses_only_the_episode_under_way(tmp_path):
    command = [sys.executable, "-c", WRITE_FOR_EVER, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"under way\n"
        child.kill()
    assert [len(episode) for episode in load_episodes([tmp_path])] == [5]


def test_a_full_disk_loses_only_the_episode_under_way(tmp_path):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000,) * 2)

    command = [sys.executable, "-c", WRITE_FOR_EVER, tmp_path]
    child = subprocess.run(command, capture_output=True, text=True, preexec_fn=small_disk)
    assert child.returncode == 1
    assert child.stderr.splitlines()[-1].startswith("OSError")
    assert [path.name for path in tmp_path.iterdir()] == ["demo_0000.hdf5"]
    assert [len(episode) for episode in load_episodes([tmp_path])] == [5]


def test_a_gap_in_the_track_stays_a_gap_in_the_episode():
    def seen(time):
        return HandSample(time, np.full(3, time), np.full(3, time), 0.1, 1.0)

    track = [seen(0.0), seen(0.04), HandSample.gap(0.08), seen(0.12), seen(0.16), seen(0.6)]
    palms = hand_at(track, np.array([0.02, 0.06, 0.1, 0.14, 0.3, 0.7]))[0][:, 0]
    assert np.allclose(palms, [0.02, np.nan, np.nan, 0.14, np.nan, np.nan], equal_nan=True)
