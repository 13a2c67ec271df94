"""The whole graph: six processes over DDS. The tests share one cell, and run in this order."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from robot_interfaces.action import GraspAndDrop
from robot_interfaces.msg import Target
from sensor_msgs.msg import JointState

from robot_bringup import graph
from robot_bringup.ros.operator import Operator
from robot_core.cell import DEFAULT_CELL
from robot_core.errors import Code, RobotError
from robot_core.ros import geometry, names


@pytest.fixture(scope="module")
def stack(running):
    simulator = graph.simulator(DEFAULT_CELL, seed=1001, objects=3, depth_encoding="32FC1")
    with running([*graph.grasp_and_drop(DEFAULT_CELL, True), simulator]) as (node, processes):
        operator, states = Operator(node), []
        node.create_subscription(JointState, names.JOINT_STATES, states.append, 100)
        operator.await_graph(processes.raise_if_ended)
        yield SimpleNamespace(node=node, operator=operator, states=states, processes=processes)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def speed(stack):
    return max(map(abs, stack.states[-1].velocity))


def pass_time(stack, seconds):
    count = len(stack.states)
    wait_until(lambda: len(stack.states) > count + 30 * seconds)


def peak_acceleration(states):
    times = [geometry.seconds(state.header.stamp) for state in states]
    return abs(np.diff([s.velocity for s in states], axis=0) / np.diff(times)[:, None]).max()


def test_only_the_commander_publishes_to_the_controller(stack):
    topic = "/fr3_arm_controller/joint_trajectory"
    assert [p.node_name for p in stack.node.get_publishers_info_by_topic(topic)] == [
        "arm_commander"
    ]


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"tries": 0}, Code.INVALID_GOAL),
        ({"target": Target(kind=Target.PIXEL, pixel=[5000, 0])}, Code.INVALID_GOAL),
        ({"target": Target(kind=Target.OBJECT_ID, object_id=99)}, Code.NO_OBJECT),
    ],
)
def test_a_bad_goal_gets_a_named_error(stack, fields, code):
    result = stack.operator.send(GraspAndDrop.Goal(**fields))
    assert (result.status.code, result.attempts) == (code, 0)
    assert result.status.message


def test_one_pick_reports_each_phase_and_a_second_goal_is_busy(stack):
    phases = []
    with ThreadPoolExecutor() as pool:
        goal = GraspAndDrop.Goal(max_objects=1)
        first = pool.submit(stack.operator.send, goal, on_feedback=lambda f: phases.append(f.phase))
        wait_until(lambda: "reaching" in phases or first.done())
        assert stack.operator.send(GraspAndDrop.Goal()).status.code == Code.BUSY
        result = first.result()
    assert (result.status.code, result.dropped) == (Code.OK, 1), result.status.message
    assert phases[-6:] == ["reaching", "grasping", "lifting", "carrying", "releasing", "returning"]
    assert sum(stack.operator.truth()["in_box"]) == 1


def test_a_cancel_brakes_within_the_limits_and_keeps_the_grip(stack):
    phases = [""]

    def cancel_in_full_flight():
        if phases[-1] == "carrying" and speed(stack) > 0.5:
            raise RobotError(Code.CANCELLED, "")

    stack.states[:] = stack.states[-1:]
    result = stack.operator.clear_table(cancel_in_full_flight, lambda f: phases.append(f.phase))
    assert result.status.code == Code.CANCELLED
    pass_time(stack, 1.5)
    assert speed(stack) < 0.05
    assert peak_acceleration(stack.states[-75:]) < 10
    assert 0.001 < sum(stack.states[-1].position[-2:]) < 0.079
    assert sum(stack.operator.truth()["in_box"]) == 1


def test_the_next_goal_first_delivers_what_is_still_held(stack):
    result = stack.operator.send(GraspAndDrop.Goal(max_objects=1))
    assert (result.status.code, result.dropped, result.attempts) == (Code.OK, 1, 0)
    assert sum(stack.operator.truth()["in_box"]) == 2
