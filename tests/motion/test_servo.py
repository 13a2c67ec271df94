from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial.transform import Rotation

from robot_bringup.direct_desk import DirectDesk
from robot_core.cell import Box
from robot_core.errors import Code, RobotError
from robot_core.motion import ServoTarget, Surroundings
from robot_core.poses import make_pose
from robot_core.robot_model import Kinematics, RobotModel
from robot_motion.collision_world import CollisionWorld
from robot_motion.limits import Limits
from robot_motion.servo import SERVO_PERIOD_S, CartesianServo, State
from staging import seeds

READY = np.array([0, -0.12, -0.08, -2.33, -0.01, 2.21, 0.71])
NO_FORCE = np.zeros(3)


@pytest.fixture(scope="module")
def kinematics(desk_cell):
    return Kinematics(desk_cell)


@pytest.fixture
def rig(desk_cell):
    with closing(DirectDesk(desk_cell, np.random.default_rng(0))) as rig:
        yield rig


def chase(servo, targets):
    """The segments for an arm that follows perfectly."""
    servo.rest_at(READY, 0.0)
    for step, target in enumerate(targets):
        now = step * SERVO_PERIOD_S
        if segment := servo.step(now, target, servo.commanded(now)[0], NO_FORCE):
            yield now, segment


def drive(rig, target_at, seconds):
    start = rig.now()
    rig.run(lambda: target_at(rig.now()) if rig.now() < start + seconds else None)


@settings(max_examples=8)
@given(seeds)
def test_wild_targets_never_pass_a_limit_or_hit_anything(desk_cell, kinematics, seed):
    rng, limits = np.random.default_rng(seed), Limits.of(desk_cell, kinematics.scene)
    world = CollisionWorld(RobotModel(desk_cell), Surroundings(np.eye(4)))
    wild = make_pose(Rotation.random(4, rng=rng).as_matrix(), rng.uniform(-2, 2, (4, 3)))
    previous = None
    for now, segment in chase(CartesianServo(desk_cell), np.repeat(wild, 70, axis=0)):
        times = np.linspace(0, segment.duration, 30)
        positions, rest = segment.at(times), segment.positions[-1]
        assert not segment.velocities[-1].any()
        assert (abs(segment.at(times, 1)) <= limits.velocity + 1e-6).all()
        assert (abs(segment.at(times, 2)) <= 0.85 * limits.braking).all()
        assert limits.room(positions) > 0
        assert not world.collides(rest)
        assert desk_cell.workspace.contains(kinematics.tcp_pose(rest)[None, :3, 3], 0.003).all()
        if previous:
            assert np.allclose(previous[1].at(now - previous[0]), positions[0], atol=1e-4)
        previous = now, segment
    assert previous


def test_a_near_target_is_reached_at_no_more_than_the_cells_speed(desk_cell, kinematics):
    goal = kinematics.tcp_pose(READY) @ make_pose(
        Rotation.from_euler("z", 0.6).as_matrix(), [0.1, 0.25, 0.1]
    )
    places = [
        kinematics.tcp_pose(s.positions[0])
        for _, s in chase(CartesianServo(desk_cell), [goal] * 120)
    ]
    speeds = np.linalg.norm(np.diff(np.array(places)[:, :3, 3], axis=0), axis=1) / SERVO_PERIOD_S
    assert 0.9 * desk_cell.servo.speed < speeds.max() < 1.05 * desk_cell.servo.speed
    assert np.allclose(places[-1], goal, atol=1e-3)


def test_the_hand_slides_along_a_joint_limit(desk_cell, kinematics):
    down = kinematics.tcp_pose(READY)[:3, :3]
    low, high = make_pose(down, [0.25, 0, 0.03]), make_pose(down, [0.25, 0, 0.25])
    segments = [s for _, s in chase(CartesianServo(desk_cell), [low] * 120 + [high] * 80)]
    places = np.array([kinematics.tcp_pose(s.positions[0])[:3, 3] for s in segments])
    assert Limits.of(desk_cell, kinematics.scene).room(segments[119].positions[0]) < 0.09
    assert places[-1, 2] > 0.2
    assert max(abs(s.positions[0, 0]) for s in segments) < 0.3
    speeds = np.linalg.norm(np.diff(places, axis=0), axis=1) / SERVO_PERIOD_S
    assert speeds.max() < 1.05 * desk_cell.servo.speed


def test_it_stops_short_of_a_keep_out_volume_and_can_leave_again(desk_cell, kinematics):
    start, wall = kinematics.tcp_pose(READY), Box(center=(0.5, 0.3, 0.2), size=(0.4, 0.02, 0.4))
    servo = CartesianServo(desk_cell.model_copy(update={"keep_out": [wall]}))
    beyond = make_pose(start[:3, :3], [0.5, 0.4, 0.25])
    reached = max(
        kinematics.tcp_pose(s.positions[-1])[1, 3] for _, s in chase(servo, [beyond] * 90)
    )
    assert servo.state == State.BLOCKED
    assert 0.15 < reached < 0.29 - 0.1  # The hand is 0.2 m wide.
    *_, (_, last) = chase(servo, [beyond] * 90 + [start] * 90)
    assert np.allclose(kinematics.tcp_pose(last.positions[-1]), start, atol=2e-3)


def test_the_arm_holds_when_targets_go_stale_and_the_goal_then_ends(rig):
    far, start = make_pose(rig.desk.tcp_pose[:3, :3], [0.5, 0.45, 0.25]), rig.now()
    speeds = {}

    def target(now):
        speeds[round(now - start, 1)] = abs(rig.desk.velocities).max()
        return ServoTarget(min(now, start + 0.6), far, False)

    with pytest.raises(RobotError, match="no fresh target"):
        drive(rig, target, 10)
    assert speeds[0.6] > 0.2
    assert speeds[1.6] < 0.01
    assert rig.desk.tcp_pose[1, 3] < 0.25


def test_pressing_on_furniture_settles_at_the_force_limit(rig, desk_cell):
    top = rig.desk.data.body("cabinet").xpos + np.array([0, 0, 0.069])
    turn, forces = rig.desk.tcp_pose[:3, :3], []
    drive(
        rig, lambda now: ServoTarget(now, make_pose(turn, top + np.array([0, 0, 0.025])), True), 4
    )

    def press(now):
        forces.append(np.linalg.norm(rig.desk.external_force))
        return ServoTarget(now, make_pose(turn, top - [0, 0, 0.05]), True)

    drive(rig, press, 4)
    assert np.allclose(forces[-20:], desk_cell.servo.force, atol=4)


def test_a_stop_brakes_and_keeps_the_grip(rig):
    far, start = make_pose(rig.desk.tcp_pose[:3, :3], [0.5, 0.45, 0.25]), rig.now()

    def target(now):
        if now > start + 0.8:
            rig.commander.stop()
        return ServoTarget(now, far, True)

    with pytest.raises(RobotError) as caught:
        drive(rig, target, 5)
    assert caught.value.code == Code.STOPPED
    assert rig.now() < start + 1.15
    rig.sleep(0.5)
    assert abs(rig.desk.velocities).max() < 0.01
    assert rig.desk.opening < 0.001


def test_nothing_else_commands_the_arm_while_the_servo_has_it(rig):
    def target(now):
        with pytest.raises(RobotError) as caught:
            rig.commander.open_hand(0.02)
        codes.append(caught.value.code)
        return ServoTarget(now, rig.desk.tcp_pose, False)

    codes = []
    drive(rig, target, 0.1)
    assert set(codes) == {Code.BUSY}


@pytest.mark.parametrize("reading", ["external_force", "latest"])
def test_it_will_not_move_blind(rig, reading, monkeypatch):
    frozen, before = getattr(rig, reading)(), rig.desk.tcp_pose
    rig.sleep(0.3)
    monkeypatch.setattr(rig, reading, lambda: frozen)
    target = ServoTarget(0, make_pose(before[:3, :3], [0.5, 0.3, 0.2]), False)
    with pytest.raises(RobotError) as caught:
        drive(rig, lambda now: replace(target, time=now), 2)
    assert caught.value.code == Code.JOINT_STATES_STALE
    assert np.allclose(rig.desk.tcp_pose, before, atol=1e-3)
