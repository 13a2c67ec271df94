"""Faults in one running MimicPlay graph. Each test's goal shows that the last left it usable."""

from types import SimpleNamespace

import numpy as np
import pytest
from robot_interfaces.action import FollowPrompt, MoveArm, MoveHand
from robot_interfaces.srv import ClaimArm, GetArmState

from faults.rig import Cancel, rigged
from mimicplay_control.ros.servo_link import ServoLink
from robot_bringup import graph
from robot_bringup.processes import NodeProcesses
from robot_bringup.ros.operator import PromptOperator
from robot_core.cell import DESK_CELL
from robot_core.errors import Code, RobotError
from robot_core.motion import Motion, ServoTarget, Surroundings
from robot_core.ros import messages, names
from robot_core.ros.clients import ActionCaller, ServiceCaller
from robot_motion.roboplan_planner import RoboplanPlanner
from staging import eventually


@pytest.fixture(scope="module")
def rig(running):
    nodes = [*graph.mimicplay(DESK_CELL, True), graph.desk_simulator(DESK_CELL, seed=500)]
    with rigged(running, nodes, "desk") as rig:
        rig.operator = PromptOperator(rig.node)
        rig.operator.await_graph(lambda: None)
        state = ServiceCaller(rig.node, GetArmState, names.ARM_STATE)
        rig.positions = lambda: np.array(state(GetArmState.Request()).positions)
        rig.move, rig.start_pose = ActionCaller(rig.node, MoveArm, names.MOVE_ARM), rig.positions()
        yield rig


@pytest.fixture(autouse=True)
def back_at_the_start(rig, desk_cell):
    yield
    rig.inject("")
    rig.pass_time(0.5)
    way = RoboplanPlanner(desk_cell).timed_path(np.array([rig.positions(), rig.start_pose]))
    motion = messages.to_motion(Motion(way, Surroundings(np.eye(4))), desk_cell.arm.joints)
    # The servo waits for a dead policy for some seconds.
    eventually(lambda: rig.move(MoveArm.Goal(motion=motion)).status.code == Code.OK)


def start(rig, prompt):
    cancel = Cancel()
    goal = rig.threads.submit(rig.operator.send, FollowPrompt.Goal(prompt=str(prompt)), cancel)
    return SimpleNamespace(goal=goal, cancel=cancel)


@pytest.fixture
def run(rig, demos):
    """A recorded episode is the quickest prompt to load."""
    started = start(rig, next(demos.glob("sort*")))
    rig.once_moving(started.goal, 0.2)
    return started


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("the cameras stop", Code.CAMERA_TIMEOUT),
        ("the cameras freeze", Code.BAD_FRAME),
        ("the cameras send noise", Code.BAD_FRAME),
        ("the cameras send half images", Code.CAMERA_TIMEOUT),
        ("joint states stop", Code.JOINT_STATES_STALE),
        ("the clock jumps back", Code.JOINT_STATES_STALE),
        ("the controller rejects", Code.TRACKING_ERROR),
    ],
)
def test_a_drivers_fault(rig, run, fault, code):
    with rig.braking("policy", fault):
        rig.inject(fault)
        assert Code(run.goal.result().status.code) == code


def test_a_controller_that_aborts_is_named(rig, run):
    with rig.braking("policy", "the controller aborts", by_commander=False):
        rig.inject("the controller aborts")
        assert run.goal.result().status.code == Code.ARM_HALTED


def test_a_network_gives_nan(rig, run):
    with rig.braking("policy", "a network gives NaN"), rig.giving_nan("policy"):
        assert run.goal.result().status.code == Code.BAD_ACTION


def test_a_cancel_while_the_other_job_is_refused(rig, run):
    claim = ServiceCaller(rig.node, ClaimArm, names.CLAIM_ARM)
    assert claim(ClaimArm.Request(holder=names.TASK)).status.code == Code.BUSY
    with rig.braking("policy", "a cancel"):
        run.cancel.asked = True
        assert run.goal.result().status.code == Code.CANCELLED


def test_the_commander_is_killed(rig, run):
    with rig.braking("policy", "arm_commander is killed"):
        rig.kill("arm_commander")
    assert run.goal.result().status.code == Code.NODE_UNAVAILABLE
    rig.revive("arm_commander")


def test_a_second_commander_stops_the_arm_until_it_has_gone(rig, desk_cell):
    link, hand = (
        ServoLink(rig.node, desk_cell.arm),
        ActionCaller(rig.node, MoveHand, names.MOVE_HAND),
    )
    pose, opening = RoboplanPlanner(desk_cell).tcp_pose(rig.positions()), rig.opening

    def refusal():
        try:
            link.send(ServoTarget(rig.now(), pose, False))
        except RobotError as error:
            return str(error)
        return False

    with link.engaged(), NodeProcesses([graph.arm_commander(DESK_CELL, True)]):
        assert "two" in eventually(refusal, 0.05)
        rig.pass_time(3)
        assert hand(MoveHand.Goal(opening=0.02)).status.code == Code.BUSY
    assert rig.opening == pytest.approx(opening, abs=0.002)


def test_the_policy_is_killed(rig, run):
    with rig.braking("policy", "policy is killed"):
        rig.kill("policy")
    assert run.goal.exception().code == Code.NODE_UNAVAILABLE
    rig.revive("policy")


def test_a_wild_target_is_followed_no_faster_than_a_sane_one(rig, desk_cell):
    link, kinematics = ServoLink(rig.node, desk_cell.arm), RoboplanPlanner(desk_cell)
    here = kinematics.tcp_pose(rig.positions())
    with rig.braking("policy", "a target 100 m away, then NaN"), link.engaged():
        for place in [[0, 100, 0]] * 10 + [[np.nan] * 3] * 10:
            pose = here.copy()
            pose[:3, 3] += place
            link.send(ServoTarget(rig.now(), pose, False))
            rig.pass_time(0.05)
    assert 0.03 < kinematics.tcp_pose(rig.positions())[1, 3] - here[1, 3] < 0.25
