from functools import partial

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.transform import Rotation

from mimicplay_control import actions
from mimicplay_control.perturbation import Perturbation
from mimicplay_control.senses import Senses
from mimicplay_control.takes import Takes
from mimicplay_control.teleop.joystick import LAYOUTS, Joystick
from mimicplay_control.teleop.keyboard import Keyboard
from mimicplay_control.teleop.pilot import Pilot
from mimicplay_control.teleop.pose_stream import PoseStream
from robot_core.episode_writer import EpisodeWriter
from robot_core.episodes import Kind, load_episodes
from robot_core.errors import InputError
from robot_core.poses import make_pose
from robot_core.setup import Setup
from staging import seeds

HAND = make_pose(np.diag([1.0, -1, -1]), [0.5, 0, 0.2])
FORWARD, CENTRED = [0, 1, 0, 0, 0, 0], [0] * 6
NONE, DEAD_MAN, GRIP = ([0, 0, 0, 0, *pair] for pair in ((0, 0), (1, 0), (1, 1)))


def shift(pilot, now, hand=HAND):
    return pilot.steer(now, hand, 0.08)[1].base_from_tcp[:3, 3] - hand[:3, 3]


@pytest.fixture
def pad():
    pad = Joystick(LAYOUTS["gamepad"])
    pad.receive(0, CENTRED, NONE)
    pad.read(0, HAND)
    return pad


@given(seeds)
def test_an_action_and_its_target_are_the_same_thing(seed):
    rng = np.random.default_rng(seed)
    hand = make_pose(Rotation.random(rng=rng).as_matrix(), rng.normal(size=3))
    action = np.append(rng.uniform(-1, 1, 6), rng.choice([-1, 1]))
    assert np.allclose(actions.to_action(hand, actions.to_target(hand, action, 0)), action)


def test_a_pad_moves_the_arm_only_under_its_dead_man_button_and_while_it_is_heard(pad):
    pilot = Pilot([pad])
    pad.receive(1, FORWARD, NONE)
    assert not shift(pilot, 1).any()
    pad.receive(2, FORWARD, DEAD_MAN)
    assert np.allclose(shift(pilot, 2), [0.05, 0, 0])
    assert not shift(pilot, 2.3).any()


def test_an_axis_that_rests_off_centre_never_drives():
    pad = Joystick(LAYOUTS["gamepad"])
    pad.receive(0, [0, 0, 0, 0, 1, 0], DEAD_MAN)
    assert pad.read(0, HAND) is None


def test_one_press_toggles_the_grip_once(pad):
    pilot, grips = Pilot([pad]), []
    for buttons in (GRIP, GRIP, DEAD_MAN, GRIP, NONE):
        pad.receive(0, CENTRED, buttons)
        grips.append(pilot.steer(0, HAND, 0.08)[1].grip)
    assert grips == [True, True, True, False, False]


def test_another_kind_of_device_is_named(pad):
    pad.receive(0, [0, 0], [1])
    with pytest.raises(InputError, match="2 axes and 1 buttons"):
        pad.read(0, HAND)


def test_taking_over_keeps_what_the_hand_holds_and_where_it_is():
    pilot = Pilot([])
    assert pilot.steer(0, HAND, 0.03)[1].grip
    sagged = make_pose(HAND[:3, :3], HAND[:3, 3] - [0, 0, 0.003])
    assert np.allclose(pilot.steer(1, sagged, 0.03)[1].base_from_tcp, HAND)


def test_a_key_moves_the_arm_for_a_moment():
    pilot = Pilot([keys := Keyboard()])
    keys.press(5.0, "F")
    assert np.allclose(shift(pilot, 5.05), [0, 0, -0.04])
    assert not shift(pilot, 5.3).any()


def test_poses_in_a_frame_of_their_own_move_the_hand_relatively_and_clutch():
    pilot = Pilot([stream := PoseStream()])
    for now, x, expected in ((0, 7.0, 0), (0.1, 7.02, 0.02), (5, 9.0, 0), (5.1, 8.99, -0.01)):
        pilot.steer(now - 0.01, HAND, 0.08)
        stream.receive(now, make_pose(position=[x, 3, 1]), in_base_frame=False)
        assert np.allclose(shift(pilot, now), [expected, 0, 0])


def test_a_perturbation_is_sent_but_not_recorded(pad, desk_cell):
    pilot, sent = Pilot([pad], Perturbation(desk_cell.workspace, np.random.default_rng(0))), []
    pad.receive(0, FORWARD, DEAD_MAN)
    for _ in range(200):
        action, target = pilot.steer(0, HAND, 0.08)
        assert np.allclose(action, [1, 0, 0, 0, 0, 0, -1])
        sent.append(target.base_from_tcp[:3, 3] - HAND[:3, 3])
    assert np.ptp(sent, axis=0).min() > 0.01
    assert np.min(sent, axis=0)[2] >= 0


def test_episodes_are_kept_discarded_or_set_aside(desk_cell, tmp_path):
    writer = partial(EpisodeWriter, tmp_path, Kind.DEMO, Setup.of(desk_cell, True))
    takes = Takes(writer, lambda _: None)
    for steps, keys in ((3, "\ny"), (4, "\nn"), (5, "y"), (6, "\nq")):
        takes.press("\n")
        for step in range(steps):
            takes.recording.add_robot(Senses(step, {}, {}, HAND, np.zeros(7), 0.08), np.zeros(7))
        for key in keys:
            takes.press(key)
    takes.close()
    assert takes.done
    assert [len(episode) for episode in load_episodes([tmp_path])] == [3, 5]
    [aside] = tmp_path.glob("*.undecided")
    assert len(load_episodes([aside])[0]) == 6
    assert len(list(tmp_path.iterdir())) == 3
