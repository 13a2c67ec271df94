from contextlib import closing
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pytest

from robot_bringup.desk_data import Shoot, demonstrate, record_play
from robot_bringup.direct_desk import DirectDesk
from robot_core.episodes import load_episodes
from robot_core.errors import InputError
from robot_sim.desk import furniture
from robot_sim.desk.hand_mesh import HandMesh
from robot_sim.desk.person import Person
from robot_sim.desk.simulated_desk import SimulatedDesk
from robot_sim.desk.tasks import TASKS, TRAINED, UNSEEN, Judge, Subgoal, subgoals_of, task_named_in
from robot_sim.desk.usb_cameras import UsbCameras
from robot_sim.simulated_arm import TICK_S


@pytest.fixture(scope="module")
def mesh(outside_data):
    return HandMesh(outside_data / "hands/mesh")


def test_unseen_tasks_join_trained_subgoals_in_new_orders():
    assert len(TRAINED) == 4
    assert {s for task in TRAINED.values() for s in task} == set(Subgoal)
    triples = {task[n : n + 3] for task in TRAINED.values() for n in range(len(task))}
    pairs = {pair for task in TRAINED.values() for pair in pairwise(task)}
    for task, new_pairs in zip(UNSEEN.values(), (0, 2, 4), strict=True):
        assert not triples & {task[n : n + 3] for n in range(len(task) - 2)}
        assert len(set(pairwise(task)) - pairs) == new_pairs


@pytest.mark.parametrize(
    ("states", "done", "passes"),
    [
        (["LAMP", "LAMP GREEN", "LAMP GREEN BLUE"], 3, True),
        (["GREEN", "LAMP GREEN", "LAMP GREEN BLUE"], 0, False),
        (["LAMP", "LAMP GREEN", "LAMP GREEN BLUE", "LAMP BLUE"], 1, False),
        (["LAMP", "LAMP GREEN", "LAMP GREEN BLUE", "LAMP GREEN BLUE OPEN"], 3, False),
    ],
)
def test_the_judge_wants_each_subgoal_in_order_kept_and_alone(states, done, passes):
    judge = Judge(set())
    for state in states:
        judge.observe({Subgoal[name] for name in state.split()})
    assert (judge.count_done(TASKS["sort"]), judge.passes(TASKS["sort"])) == (done, passes)


def test_every_piece_and_the_light_vary_between_episodes(desk_cell):
    desks = [SimulatedDesk(desk_cell, np.random.default_rng(seed)) for seed in range(25)]
    for name, home in furniture.HOMES.items():
        offsets = np.array([desk.data.body(name).xpos[:2] - home for desk in desks])
        assert (offsets.min(axis=0) < -0.025).all()
        assert (offsets.max(axis=0) > 0.025).all()
    assert np.ptp([desk.model.light_diffuse[0, 0] for desk in desks]) > 0.2
    assert all(desk.subgoals_holding() == {Subgoal.CLOSE} for desk in desks)


def test_cameras_are_late_unsynchronised_and_drop_frames(desk_cell):
    rng = np.random.default_rng(1)
    desk = SimulatedDesk(desk_cell, rng)
    cameras, arrivals = UsbCameras(desk, rng), {"left": [], "right": [], "wrist": []}
    for _ in range(round(20 / TICK_S)):
        desk.tick()
        for view, moment in cameras.poll().items():
            arrivals[view].append((moment.time, desk.time - moment.time))
    for stamps, delays in map(np.transpose, arrivals.values()):
        assert 0.97 * 600 < len(stamps) < 600
        assert np.diff(stamps).max() > 0.06
        assert 0.05 <= delays.min() < delays.max() <= 0.12 + 2 * TICK_S
    assert len({frames[0][0] for frames in arrivals.values()}) > 1


@pytest.mark.parametrize("task", ["stow", "hard"])
def test_the_operator_does_a_task_through_the_servo_despite_pushes(desk_cell, task, monkeypatch):
    monkeypatch.setattr(UsbCameras, "draw", lambda *_: None)
    rng = np.random.default_rng(3)
    with closing(DirectDesk(desk_cell, rng)) as rig:
        assert demonstrate(rig, task, lambda *_: None, True, rng)
        assert tuple(rig.desk.judge.reached) == TASKS[task]


@pytest.mark.parametrize("task", TASKS)
def test_the_person_really_does_each_task(desk_cell, mesh, task):
    rng = np.random.default_rng(2)
    desk = SimulatedDesk(desk_cell, rng, mesh)
    for _ in Person(desk, mesh, rng).show(TASKS[task]):
        desk.tick()
    assert desk.judge.passes(TASKS[task])


def test_play_touches_every_subgoal_at_a_persons_speed(desk_cell, mesh):
    rng = np.random.default_rng(4)
    desk, palms = SimulatedDesk(desk_cell, rng, mesh), []
    for _ in islice(Person(desk, mesh, rng).play(), round(60 / TICK_S)):
        desk.tick()
        palms.append(mesh.measure(desk.data.mocap_pos)[0])
    assert set(desk.judge.reached) == set(Subgoal)
    speeds = np.linalg.norm(np.diff(palms[::10], axis=0), axis=1) / (10 * TICK_S)
    assert 0.6 < speeds.max() < 2


def test_recorded_play_holds_the_trackers_positions(desk_cell, outside_data, tmp_path):
    errors = record_play(Shoot(desk_cell, tmp_path, 500), outside_data / "hands/mesh", 0)
    assert np.isfinite(errors).mean() > 0.9
    assert 0.001 < np.nanmedian(errors) < 0.015
    [episode] = load_episodes([tmp_path])
    assert (len(episode), episode.views, episode.by_robot) == (300, ("left", "right"), False)
    assert np.nanmin(episode.openings) < 0.06 < 0.09 < np.nanmax(episode.openings)


def test_a_file_that_is_no_hand_is_named(tmp_path):
    (tmp_path / "hand.gltf").write_text("{}")
    with pytest.raises(InputError, match="not a rigged hand"):
        HandMesh(tmp_path)


def test_a_new_task_is_any_order_that_can_be_done():
    assert subgoals_of("green+open+lamp") == (Subgoal.GREEN, Subgoal.OPEN, Subgoal.LAMP)
    assert task_named_in(Path("green+lamp_0_0003.mp4")) == "green+lamp"
    assert task_named_in(Path("holiday.mp4")) is None
    for task, cause in (("red", "open, red"), ("lamp+lamp", "once"), ("sweep", "no task")):
        with pytest.raises(InputError, match=cause):
            subgoals_of(task)
