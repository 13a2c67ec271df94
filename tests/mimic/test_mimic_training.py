from dataclasses import replace

import numpy as np
import pytest

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.sizes import PlannerSize, PolicySize
from mimicplay_control.training import PLANNER_NAME, POLICY_NAME, train_planner, train_policy
from robot_core.episodes import load_episodes
from robot_core.errors import InputError
from robot_core.training import Schedule


@pytest.fixture(scope="module")
def episodes(demos):
    return load_episodes([demos])


@pytest.fixture(scope="module")
def planner_folder(episodes, tmp_path_factory):
    train_planner(
        episodes, folder := tmp_path_factory.mktemp("run"), Schedule(2), PlannerSize(), 1.0
    )
    return folder


def test_the_policy_learns_and_leaves_the_planner_as_it_was(episodes, planner_folder, tmp_path):
    def planner():
        return Checkpoint.load(planner_folder / PLANNER_NAME)

    losses = [
        train_policy(episodes, tmp_path / str(n), Schedule(n, 3e-3), PolicySize(), planner())
        for n in (1, 30)
    ]
    assert losses[1] < losses[0] - 0.2
    before, after = planner().arrays, Checkpoint.load(tmp_path / "30" / POLICY_NAME).arrays
    assert all(np.array_equal(array, after[name]) for name, array in before.items())


def test_a_flat_policy_trains_on_a_cell_with_no_wrist_camera(episodes, tmp_path):
    wristless = [replace(episode, views=("left", "right")) for episode in episodes]
    train_policy(wristless, tmp_path, Schedule(2), PolicySize(), PlannerSize())
    assert Checkpoint.load(tmp_path / POLICY_NAME).policy.wrist is None


def test_a_run_is_not_resumed_with_other_settings(episodes, planner_folder):
    with pytest.raises(InputError, match="other kl_weight"):
        train_planner(episodes, planner_folder, Schedule(2), PlannerSize(), 0.0)


def test_episodes_from_two_cells_are_not_mixed(episodes, tmp_path):
    real = replace(episodes[1], setup=episodes[1].setup.model_copy(update={"simulated": False}))
    with pytest.raises(InputError, match=r"another cell .* real, not simulated"):
        train_planner([episodes[0], real], tmp_path, Schedule(1), PlannerSize(), 1.0)
