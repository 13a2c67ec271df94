from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robot_core.arms.fr3 import ARM as FR3
from robot_core.cell import Box
from robot_core.errors import Code, RobotError
from robot_core.motion import Held, Motion, Surroundings, Trajectory
from robot_core.poses import make_pose, transform
from robot_core.robot_model import RobotModel, configuration
from robot_motion.checks import MotionChecker
from robot_motion.collision_world import CollisionWorld
from robot_motion.limits import time_path
from robot_motion.playback import HORIZON_S, LEAD_S, Playback
from staging import seeds

HOME = np.array(FR3.home)
BARE = Surroundings(np.eye(4))
TURNED = HOME + np.array([-0.8, 0, 0, 0, 0, 0, 0])
# On the fingertips' way from HOME to TURNED.
MIDWAY = np.array([[0.307 * np.cos(0.4), -0.307 * np.sin(0.4), 0.49]], np.float32)


@pytest.fixture(scope="module")
def robot(cell):
    return RobotModel(cell)


@pytest.fixture(scope="module")
def checker(cell):
    return MotionChecker(cell)


@pytest.fixture(scope="module")
def swing(checker):
    return time_path(np.array([HOME, TURNED]), checker.limits)


def refused(checker, trajectory, around, reason):
    with pytest.raises(RobotError, match=reason) as caught:
        checker.check(Motion(trajectory, around))
    return caught.value.code == Code.UNSAFE_TRAJECTORY


def test_one_sensed_point_between_two_free_waypoints_refuses_the_motion(checker, swing):
    sparse = Trajectory(np.array([0, 3.0]), np.array([HOME, TURNED]), np.zeros((2, 7)))
    checker.check(Motion(sparse, BARE))
    assert refused(checker, sparse, replace(BARE, obstacles=MIDWAY), "collide")
    checker.check(Motion(sparse, replace(BARE, touchable=MIDWAY)))


def test_the_held_object_the_measured_table_and_the_cell_count(cell, checker, swing):
    low = replace(BARE, obstacles=MIDWAY - np.float32([0, 0, 0.1]))
    checker.check(Motion(swing, low))
    held = Held(make_pose(position=[0, 0, 0.05]), np.array([0.04, 0.04, 0.14]))
    assert refused(checker, swing, replace(low, held=held), "collide")
    assert refused(checker, swing, Surroundings(make_pose(position=[0, 0, 0.5])), "collide")
    probe = Box(center=(0, 0, 0.05), size=(0.02, 0.02, 0.14))
    assert refused(
        MotionChecker(cell.model_copy(update={"hand_mounted": [probe]})), swing, low, "collide"
    )
    fence = Box(center=MIDWAY[0].tolist(), size=(0.01, 0.01, 0.01))
    assert refused(
        MotionChecker(cell.model_copy(update={"keep_out": [fence]})), swing, BARE, "collide"
    )


def test_limits_and_form_are_checked(checker, swing):
    def faster(factor):
        return Trajectory(swing.times / factor, swing.positions, swing.velocities * factor)

    beyond = time_path(np.array([HOME, HOME + np.eye(7)[3] * -0.8]), checker.limits)
    assert refused(checker, beyond, BARE, "fr3_joint4 passes its position limit")
    assert refused(checker, faster(1.5), BARE, "fr3_joint1 passes its speed limit")
    jolt = Trajectory(np.array([0, 0.05]), np.array([HOME, HOME + 0.01]), np.zeros((2, 7)))
    assert refused(checker, jolt, BARE, "acceleration limit")
    cut = Trajectory(swing.times[:20], swing.positions[:20], swing.velocities[:20])
    assert refused(checker, cut, BARE, "at rest")
    assert refused(checker, replace(swing, positions=swing.positions * np.nan), BARE, "not finite")


@given(seeds)
def test_a_point_at_the_fingertips_collides_in_any_posture_whatever_was_built_before(robot, seed):
    rng = np.random.default_rng(seed)
    posture = HOME + rng.normal(0, 0.15, 7)
    tcp = robot.new_scene().forwardKinematics(configuration(posture, 0.08), FR3.tcp_frame)
    on_finger, beyond = (transform(tcp, np.array([p])) for p in ([0, 0.047, 0], [0, 0, 0.04]))
    held = Held(np.eye(4), np.array([0.03, 0.03, 0.1]))
    for around, margin, expected in rng.permutation(
        [
            (replace(BARE, obstacles=on_finger), 0, True),
            (replace(BARE, touchable=on_finger), 0, False),
            (replace(BARE, touchable=on_finger), 0.015, True),
            (replace(BARE, obstacles=beyond), 0, False),
            (replace(BARE, obstacles=beyond, held=held), 0, True),
            (replace(BARE, touchable=beyond, held=held), 0, False),
        ]
    ):
        assert CollisionWorld(robot, around, margin).collides(posture) == expected


@given(
    seeds,
    st.lists(st.sampled_from([0.04, 0.05, 0.11, 0.25, 0.9]), min_size=1, max_size=40),
    st.booleans(),
)
def test_however_segments_are_timed_the_arm_is_led_smoothly_along_the_path_to_rest(
    checker, seed, gaps, braking
):
    limits = checker.limits
    goal = np.random.default_rng(seed).uniform(limits.lower, limits.upper)
    playback = Playback(time_path(np.array([HOME, goal]), limits), limits, now=5.0)
    sent = 5.0 + np.cumsum([0, *gaps])
    times = np.arange(5.0, sent[-1] + 1.5, 0.001)
    commanded = np.tile(HOME, (len(times), 1))
    for number, now in enumerate(sent):
        start, segment = playback.segment(now, not (braking and number == len(gaps)))
        assert not segment.velocities[-1].any()
        assert start + segment.duration < now + HORIZON_S + 1.0
        arrived = times >= now + LEAD_S / 2
        commanded[arrived] = segment.at(times[arrived] - start)

    velocities = np.diff(commanded, axis=0) / 0.001
    assert (abs(velocities) <= limits.velocity).all()
    assert (abs(np.diff(velocities, axis=0) / 0.001) <= limits.braking).all()
    shares = (commanded - HOME) / (goal - HOME)
    assert np.ptp(shares, axis=1).max() < 1e-6


@given(seeds, st.floats(0.05, 0.6))
def test_a_motion_that_is_gathering_speed_slows_as_soon_as_it_brakes(checker, seed, share):
    limits = checker.limits
    goal = np.random.default_rng(seed).uniform(limits.lower, limits.upper)
    trajectory = time_path(np.array([HOME, goal]), limits)
    playback, braking_at = Playback(trajectory, limits, now=0.0), share * trajectory.duration
    for now in np.arange(0, braking_at, 0.04):
        playback.segment(now)
    start, segment = playback.segment(braking_at, go_on=False)
    speeds = abs(segment.velocities[start + segment.times > braking_at + 0.1]).max(axis=1)
    assert (np.diff(speeds) <= 0).all()
