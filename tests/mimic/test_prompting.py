import shutil
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from scipy.spatial.transform import Rotation

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.follower import Follower
from mimicplay_control.images import cropped_pairs
from mimicplay_control.model import Model
from mimicplay_control.networks.stored import Networks
from mimicplay_control.prompt import Prompts, load_prompt, settled_grips, without_quick_regrips
from mimicplay_control.shipped import SHIPPED_WEIGHTS, shipped_prompt
from robot_bringup.bench.mimic import Trial, roll_out
from robot_bringup.direct_desk import DirectDesk
from robot_core.cell import DESK_CELL, load_cell
from robot_core.errors import Code, InputError, RobotError
from robot_core.poses import make_pose
from robot_core.setup import Setup
from robot_core.stereo import PosedCamera, StereoCalibration, save_stereo
from robot_core.video import VideoWriter, read_video
from staging import seeds

SEED = 500


@pytest.fixture(scope="module")
def checkpoint():
    return Checkpoint.load()


@pytest.fixture(scope="module")
def model(checkpoint):
    return Model(checkpoint)


@pytest.fixture(scope="module")
def prompt(model, desk_cell):
    return load_prompt(shipped_prompt("sort"), model, desk_cell.stereo)


def grips(path):
    return np.unique(path.stage_end)[:-1]


def test_from_one_start_each_prompt_gives_its_own_task(desk_cell):
    trial = Trial(SHIPPED_WEIGHTS, DESK_CELL, SEED)
    outcomes = [roll_out(trial, task, shipped_prompt(task), 0) for task in ("stow", "sort", "easy")]
    assert all(outcome.done for outcome in outcomes)
    assert sum(outcome.success for outcome in outcomes) >= 2


def test_it_recovers_when_an_object_is_moved_and_then_slips(desk_cell):
    trial = Trial(SHIPPED_WEIGHTS, DESK_CELL, SEED, moved=True, slipping=True)
    assert any(roll_out(trial, "sort", shipped_prompt("sort"), start).success for start in range(3))


def test_a_recorded_demonstration_is_a_prompt_too(desk_cell, demos):
    trial, recording = Trial(SHIPPED_WEIGHTS, DESK_CELL, SEED), demos / "stow_500_0000.hdf5"
    assert any(roll_out(trial, "stow", recording, start).success for start in range(2))


def test_two_videos_of_another_rate_and_size_give_the_same_prompt(
    model, desk_cell, prompt, tmp_path
):
    with (
        VideoWriter(tmp_path / "left.mp4", 800, 600, 60) as left,
        VideoWriter(tmp_path / "RIGHT.MP4", 640, 480, 30) as right,
    ):
        for _, frame in read_video(shipped_prompt("sort")):
            right.write(frame[:, 640:].copy())
            for _ in range(2):
                left.write(cv2.resize(frame[:, :640], (800, 600)))
    path = load_prompt(tmp_path, model, desk_cell.stereo).path
    assert len(grips(prompt.path)) == 6
    assert np.allclose(grips(path), grips(prompt.path), atol=3)


def test_the_path_goes_on_where_the_tracker_lost_the_hand(model, desk_cell, prompt, monkeypatch):
    from mimicplay_control import prompt_video as module

    def losing_two_seconds(track, times, real=module.hand_at):
        columns = real(track, times)
        for column in columns:
            column[60:100] = np.nan
        return columns

    monkeypatch.setattr(module, "hand_at", losing_two_seconds)
    path = load_prompt(shipped_prompt("sort"), model, desk_cell.stereo).path
    assert np.linalg.norm(path.positions - prompt.path.positions, axis=1).max() < 0.08
    assert np.allclose(grips(path), grips(prompt.path), atol=4)


@pytest.mark.parametrize(("width", "cause"), [(640, "side by side"), (1280, "no hand moves")])
def test_a_video_that_is_no_prompt_is_named(model, desk_cell, tmp_path, width, cause):
    with VideoWriter(tmp_path / "grey.mp4", width, 480, 10) as video:
        for _ in range(12):
            video.write(np.full((480, width, 3), 128, np.uint8))
    with pytest.raises(InputError, match=cause):
        load_prompt(tmp_path / "grey.mp4", model, desk_cell.stereo)


def test_weights_are_refused_in_any_other_cell_saying_why(checkpoint, desk_cell, tmp_path):
    checkpoint.check_setup(Setup.of(desk_cell, simulated=True))
    stereo, knock = desk_cell.stereo, make_pose(Rotation.from_euler("y", 0.05).as_matrix())
    knocked = PosedCamera(stereo.left.camera, stereo.left.base_from_camera @ knock)
    save_stereo(StereoCalibration(knocked, stereo.right), tmp_path / "desk_stereo.json")
    faster = desk_cell.servo.model_copy(update={"speed": 0.4})
    for cell, simulated, cause in (
        (desk_cell, False, "the cell is real, not simulated"),
        (load_cell(shutil.copy(DESK_CELL, tmp_path / "desk.yaml")), True, "left camera has moved"),
        (desk_cell.model_copy(update={"servo": faster}), True, "speed=0.4"),
    ):
        with pytest.raises(RobotError, match=cause) as caught:
            checkpoint.check_setup(Setup.of(cell, simulated))
        assert caught.value.code == Code.WRONG_CELL


def test_a_start_unlike_the_demonstrations_is_refused(checkpoint):
    checkpoint.check_start(start := checkpoint.start_poses[0], 0.08)
    with pytest.raises(RobotError, match="move it there first"):
        checkpoint.check_start(make_pose(position=[0, 0, 0.5]) @ start, 0.08)
    with pytest.raises(RobotError, match="open it first"):
        checkpoint.check_start(start, 0.04)


def test_a_network_that_gives_nan_commands_nothing(desk_cell, model, prompt):
    poisoned = replace(prompt, features=np.nan * prompt.features)
    with closing(DirectDesk(desk_cell, np.random.default_rng(0))) as rig:
        with pytest.raises(RobotError) as caught:
            Follower(model, poisoned).step(rig.senses())
        assert caught.value.code == Code.BAD_ACTION


@given(seeds)
@settings(max_examples=5)
def test_the_exported_networks_compute_what_torch_does(checkpoint, model, seed):
    rng, networks = np.random.default_rng(seed), Networks.of(checkpoint).requires_grad_(False)
    pairs = rng.integers(0, 255, (9, 2, 72, 96, 3), np.uint8)
    features = networks.planner.see(torch.from_numpy(cropped_pairs(pairs, model.side_size)))
    np.testing.assert_allclose(model.see(pairs)[0], features, atol=1e-3)
    tokens = rng.standard_normal(networks.policy.order.shape, np.float32)
    moves = networks.policy(torch.from_numpy(tokens[None])).likeliest()[0, -1]
    np.testing.assert_allclose(model.act(tokens)[:, :6].ravel(), moves, atol=1e-3)


def test_a_prompt_is_read_again_only_when_its_file_changes(model, desk_cell, demos, tmp_path):
    prompts, path = Prompts(model, desk_cell.stereo), tmp_path / "prompt.hdf5"
    first = prompts.get(shutil.copy(demos / "stow_500_0000.hdf5", path))
    assert prompts.get(path) is first
    assert len(prompts.get(shutil.copy(demos / "sort_500_0000.hdf5", path)).path) != len(first.path)


@pytest.mark.parametrize(
    ("logits", "closed"),
    [
        ([-5, 1, 5, -1, 5, -5], [0, 0, 1, 1, 1, 0]),
        ([-5, 5, 0.3, -1.5, 0.2], [0, 1, 1, 0, 0]),  # The video ends as the hand opens.
        ([-5, 5, -0.5, 1.5], [0, 1, 1, 1]),
        ([-5, 5, 1, -1, 0.5, -1, -5], [0, 1, 1, 0, 0, 0, 0]),
        ([-5, -5, 1.5, 1.5], [0, 0, 0, 0]),
    ],
)
def test_a_grip_begins_when_it_is_sure_and_ends_where_the_evidence_turns(logits, closed):
    assert settled_grips(np.array(logits)).tolist() == closed


@pytest.mark.parametrize(("gap", "is_kept"), [(6, False), (18, False), (26, True)])
def test_in_a_robots_video_only_a_release_that_the_arm_could_make_is_kept(gap, is_kept):
    lengths = [5, 30, gap, 30, 3]
    read = without_quick_regrips(np.repeat([False, True, False, True, False], lengths))
    assert read.tolist() == np.repeat([False, True, not is_kept, True, False], lengths).tolist()
