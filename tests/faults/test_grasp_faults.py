"""Faults in one running grasp-and-drop graph. Each goal shows that it survived the last."""

from types import SimpleNamespace

import pytest
from robot_interfaces.action import GraspAndDrop, Servo
from robot_interfaces.srv import Observe
from std_srvs.srv import Trigger

from faults.rig import Cancel, rigged
from robot_bringup import graph
from robot_bringup.ros.operator import Operator
from robot_core.cell import DEFAULT_CELL
from robot_core.errors import Code
from robot_core.ros import geometry, names
from robot_core.ros.clients import ActionCaller, ServiceCaller
from robot_motion.commander import EMPTY_OPENING_M
from staging import eventually


@pytest.fixture(scope="module")
def rig(running):
    simulator = graph.simulator(DEFAULT_CELL, seed=1001, objects=6)
    with rigged(running, [*graph.grasp_and_drop(DEFAULT_CELL, True), simulator], "cell") as rig:
        rig.operator = Operator(rig.node)
        rig.operator.await_graph(lambda: None)
        yield rig


@pytest.fixture(autouse=True)
def mended(rig):
    yield
    rig.inject("")
    rig.pass_time(0.3)


def start(rig):
    run = SimpleNamespace(phase="", cancel=Cancel())

    def note(feedback):
        run.phase = feedback.phase

    run.goal = rig.threads.submit(rig.operator.clear_table, run.cancel, note)
    return run


def in_motion(rig, *phases, speed=0.3):
    run = start(rig)
    rig.once_moving(run.goal, speed, lambda: not phases or run.phase in phases)
    return run


def code_of(run):
    return Code(run.goal.result().status.code)


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("the cameras stop", Code.CAMERA_TIMEOUT),
        ("the cameras send noise", Code.BAD_FRAME),
        ("the cameras send half images", Code.BAD_FRAME),
        ("a transform is missing", Code.NO_TRANSFORM),
    ],
)
def test_without_a_usable_frame_the_arm_does_not_start(rig, fault, code):
    rig.inject(fault)
    rig.pass_time(0.3)
    with rig.braking("grasp", fault, 0.01):
        assert code_of(start(rig)) == code


def test_after_the_clock_jumps_back_the_arm_is_not_masked_where_it_used_to_be(rig):
    observe, counts = ServiceCaller(rig.node, Observe, names.OBSERVE), []
    run = in_motion(rig, "grasping", speed=0.15)
    rig.inject("the clock jumps back")
    run.goal.result()
    for _ in range(8):
        obstacles = geometry.from_points(observe(Observe.Request()).obstacles)
        counts.append(int((obstacles[:, 2] > 0.33).sum()))  # Only the arm is this high.
    assert max(counts) < 20


@pytest.mark.parametrize(
    "phase", ["looking", "planning", "reaching", "grasping", "lifting", "carrying"]
)
def test_a_cancel_in_each_phase(rig, phase):
    run = in_motion(rig, phase, speed=-1 if phase in ("looking", "planning") else 0.15)
    with rig.braking("grasp", f"a cancel while {phase}"):
        run.cancel.asked = True
        assert code_of(run) == Code.CANCELLED
    if phase in ("lifting", "carrying"):
        assert 0.001 < rig.opening < 0.079


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("joint states stop", Code.JOINT_STATES_STALE),
        ("the clock jumps back", Code.JOINT_STATES_STALE),
        ("the controller rejects", Code.TRACKING_ERROR),
    ],
)
def test_a_drivers_fault_while_carrying_keeps_the_grip(rig, fault, code):
    run = in_motion(rig, "carrying")
    with rig.braking("grasp", fault):
        rig.inject(fault)
        assert code_of(run) == code
    assert 0.001 < rig.opening < 0.079


def test_a_controller_that_aborts_is_named_and_the_grip_is_kept(rig):
    run = in_motion(rig, "carrying", speed=0.15)
    with rig.braking("grasp", "the controller aborts", by_commander=False):
        rig.inject("the controller aborts")
        assert code_of(run) == Code.ARM_HALTED
    assert 0.001 < rig.opening < 0.079


@pytest.mark.parametrize("phase", ["releasing", "returning"])
def test_a_cancel_after_the_carry(rig, phase):
    run = in_motion(rig, phase, speed=0.15 if phase == "returning" else -1)
    with rig.braking("grasp", f"a cancel while {phase}"):
        run.cancel.asked = True
        assert code_of(run) == Code.CANCELLED


def test_a_frozen_depth_image_is_not_planned_on(rig):
    rig.inject("the cameras freeze")
    with rig.braking("grasp", "the cameras freeze", 0.3):
        assert "frozen" in start(rig).goal.result().status.message


def test_a_network_that_gives_nan_starts_no_pick(rig):
    with rig.giving_nan("grasp_planner"):
        result = start(rig).goal.result()
    assert (result.status.code, result.attempts) == (Code.BAD_ACTION, 0)


def test_the_other_job_and_a_second_goal_are_busy_even_between_motions(rig):
    servo, run = ActionCaller(rig.node, Servo, names.SERVO), start(rig)
    eventually(lambda: bool(run.phase), 0.005)
    assert servo(Servo.Goal(source="policy")).status.code == Code.BUSY
    assert rig.operator.send(GraspAndDrop.Goal()).status.code == Code.BUSY
    rig.once_moving(run.goal, 0.3)
    with rig.braking("grasp", "the stop service"):
        ServiceCaller(rig.node, Trigger, names.STOP)(Trigger.Request())
        assert code_of(run) == Code.STOPPED

    cancel, following = Cancel(), []
    held = rig.threads.submit(servo, Servo.Goal(source="policy"), cancel, following.append)
    eventually(lambda: bool(following))
    assert code_of(start(rig)) == Code.BUSY
    cancel.asked = True
    held.result()


def test_an_object_that_slips_is_noticed_and_another_pick_follows(rig):
    phases = [""]
    goal = GraspAndDrop.Goal(max_objects=1)
    before = sum(rig.operator.truth()["in_box"])
    running = rig.threads.submit(
        rig.operator.send, goal, on_feedback=lambda f: phases.append(f.phase)
    )
    rig.once_moving(running, 0.15, lambda: phases[-1] == "lifting")
    rig.inject("the object slips")
    eventually(lambda: rig.opening <= EMPTY_OPENING_M, 0.004)  # The hand shows it only now.
    with rig.braking("grasp", "the object slips", until=lambda: phases[-1] == "returning"):
        pass
    result = running.result()
    assert (result.status.code, list(result.failures)[:1]) == (Code.OK, ["DROPPED"])
    assert sum(rig.operator.truth()["in_box"]) == before + 1


@pytest.mark.parametrize(
    "name", ["grasp_planner", "motion_planner", "arm_commander", "grasp_and_drop"]
)
def test_a_node_is_killed_while_carrying(rig, name):
    run = in_motion(rig, "lifting", "carrying", speed=0.15)
    with rig.braking("grasp", f"{name} is killed"):
        rig.kill(name)
    assert 0.001 < rig.opening < 0.079
    if name == "grasp_and_drop":
        assert run.goal.exception().code == Code.NODE_UNAVAILABLE
    else:
        assert code_of(run) == Code.NODE_UNAVAILABLE
        assert name in run.goal.result().status.message
    rig.revive(name)


def test_the_nodes_that_were_started_again_deliver_what_is_still_held(rig):
    before = sum(rig.operator.truth()["in_box"])
    assert rig.operator.send(GraspAndDrop.Goal(max_objects=1)).status.code == Code.OK
    assert sum(rig.operator.truth()["in_box"]) == before + 1
