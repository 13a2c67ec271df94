import numpy as np
import pytest
from hypothesis import given

from mimicplay_control.corpus import Corpus, meant_steps
from mimicplay_control.hand_path import HandPath
from mimicplay_control.progress import ProgressByClock, ProgressByPath
from robot_core.episodes import load_episodes
from robot_core.errors import Code, RobotError
from staging import seeds

OPEN, SHUT = 0.08, 0.04
START, THING, BOWL = np.array([[0.5, 0, 0.2], [0.4, 0.1, 0.02], [0.4, -0.35, 0.04]])
UP = np.array([0, 0, 0.12])


def walk(legs, steps):
    """Positions and openings along straight legs, each (from, to, opening)."""
    positions = np.vstack([np.linspace(a, b, steps) for a, b, _ in legs])
    return positions, np.repeat([opening for *_, opening in legs], steps)


def pick_and_place(thing, bowl):
    carry = [thing, thing + UP, bowl + UP, bowl]
    return [(START, thing, OPEN), *zip(carry, carry[1:], [SHUT] * 3), (bowl, bowl + UP, OPEN)]  # noqa: B905


@pytest.fixture(scope="module")
def prompt():
    positions, openings = walk(pick_and_place(THING, BOWL), 10)
    return HandPath(positions, openings < 0.07)


@given(seeds)
def test_the_goal_waits_for_a_slow_arm_in_another_layout(prompt, seed):
    rng, progress = np.random.default_rng(seed), ProgressByPath(prompt)
    thing, bowl = np.array([THING, BOWL]) + rng.uniform(-0.08, 0.08, (2, 3)) * [1, 1, 0]
    steps = int(rng.integers(15, 80))
    goals = [
        progress.goal(*step) for step in zip(*walk(pick_and_place(thing, bowl), steps), strict=True)
    ]
    assert goals == [10] * steps + [40] * 3 * steps + [49] * steps
    assert (progress.finished, progress.share) == (True, 1)


def test_a_slip_takes_the_goal_back_to_the_grasp(prompt):
    progress, midway = ProgressByPath(prompt), (THING + BOWL) / 2 + UP
    legs = [
        *pick_and_place(THING, BOWL)[:2],
        (THING + UP, midway, SHUT),
        (midway, midway - UP, OPEN),
    ]
    goals = [progress.goal(*step) for step in zip(*walk(legs, 20), strict=True)]
    assert (goals[59], goals[-1]) == (40, 10)
    assert progress.goal(midway - UP, SHUT) == 40


def test_a_stuck_arm_ends_the_goal(prompt):
    progress = ProgressByPath(prompt)
    with pytest.raises(RobotError, match="stuck") as caught:
        [progress.goal(START, OPEN) for _ in range(600)]
    assert caught.value.code == Code.NO_PROGRESS


def test_by_the_clock_it_is_one_frame_a_step(prompt):
    progress = ProgressByClock(prompt)
    assert [progress.goal(START, OPEN) for _ in range(49)] == [*range(31, 50), *[49] * 30]
    assert progress.finished


def test_a_flicker_of_the_tracker_is_not_a_grip(prompt):
    closed = prompt.closed.copy()
    closed[[2, 3, 20, 21, 22, 23]] ^= True
    assert np.unique(HandPath(prompt.positions, closed).stage_end).tolist() == [10, 40, 49]


def test_a_failed_hold_has_the_goals_of_the_try_that_worked():
    failed = [(START, THING, OPEN), (THING, THING + UP, 0), (THING + UP, START, OPEN)]
    positions, openings = walk(failed * 2 + pick_and_place(THING, BOWL) * 2, 10)
    meant = meant_steps(HandPath(positions, openings < 0.07))
    changed = np.flatnonzero(meant != np.arange(len(meant)))
    assert dict(zip(changed, meant[changed], strict=True)) == {10: 70, 20: 100, 40: 70, 50: 100}


def test_goals_lie_ahead_in_their_own_episode_and_look_alikes_share_the_grip(demos):
    corpus = Corpus(load_episodes([demos]))
    steps = np.arange(len(corpus.first))
    goals = corpus.ahead(steps, 0.8)
    assert ((goals > steps) | (steps == corpus.last)).all()
    assert (goals <= corpus.last).all()
    alike = corpus.look_alikes(steps, np.array(True), np.random.default_rng(0).random(len(steps)))
    assert (alike != steps).mean() > 0.5
    assert (corpus.closed[alike] == corpus.closed).all()
    assert np.linalg.norm(corpus.positions[alike] - corpus.positions, axis=1).max() < 0.1
