"""Both halves of MimicPlay as users run them: real nodes, real DDS, the simulator as the driver."""

import json
import os
import pty
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from nav_msgs.msg import Path
from robot_interfaces.action import FollowPrompt, MoveHand
from robot_interfaces.msg import ServoTarget
from robot_interfaces.srv import GetArmState
from sensor_msgs.msg import Joy
from std_srvs.srv import Trigger

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.policy_training import tcp_poses
from mimicplay_control.shipped import shipped_prompt
from robot_bringup import graph
from robot_bringup.ros.operator import PromptOperator
from robot_core.cell import DESK_CELL
from robot_core.episodes import load_episodes
from robot_core.errors import Code, RobotError
from robot_core.ros import names
from robot_core.ros.clients import ActionCaller, ServiceCaller
from staging import eventually

PICKPLAY = [sys.executable, "-m", "robot_bringup"]
SORT = str(shipped_prompt("sort"))


def pickplay(*arguments):
    command = [*PICKPLAY, *map(str, arguments), "--json"]
    run = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@pytest.fixture(scope="module")
def desk(running):
    nodes = [*graph.mimicplay(DESK_CELL, True), graph.desk_simulator(DESK_CELL, seed=500)]
    with running(nodes) as (node, processes):
        operator = PromptOperator(node)
        operator.await_graph(processes.raise_if_ended)
        arm_state = ServiceCaller(node, GetArmState, names.ARM_STATE)
        yield node, operator, lambda: np.array(arm_state(GetArmState.Request()).positions)


def cancel_on(event):
    def interrupt():
        if event.is_set():
            raise RobotError(Code.CANCELLED, "enough")

    return interrupt


def test_a_shadow_run_publishes_its_plan_and_moves_nothing(desk):
    node, operator, joints = desk
    before, paths, intents, enough = joints(), [], [], threading.Event()
    node.create_subscription(Path, names.PLANNED_PATH, paths.append, 1)
    node.create_subscription(ServoTarget, names.POLICY_TARGET, intents.append, 1)
    goal = FollowPrompt.Goal(prompt=SORT, shadow=True)
    result = operator.send(goal, cancel_on(enough), lambda _: len(paths) > 20 and enough.set())
    assert result.status.code == Code.CANCELLED
    assert len(paths[-1].poses) == 10
    assert len(intents) > 10
    assert np.allclose(joints(), before, atol=2e-3)


def test_a_missing_prompt_is_named(desk):
    status = desk[1].send(FollowPrompt.Goal(prompt="/nowhere/task.mp4")).status
    assert (status.code, status.message) == (Code.INVALID_GOAL, "/nowhere/task.mp4 does not exist")


def test_the_policy_has_the_arm_to_itself_until_it_is_stopped(desk):
    node, operator, joints = desk
    before, under_way = joints(), threading.Event()
    with ThreadPoolExecutor(1) as thread:
        goal = FollowPrompt.Goal(prompt=SORT)
        first = thread.submit(operator.send, goal, on_feedback=lambda _: under_way.set())
        assert under_way.wait(120)
        hand = ActionCaller(node, MoveHand, names.MOVE_HAND)(MoveHand.Goal(opening=0.02))
        second = ActionCaller(node, FollowPrompt, names.FOLLOW_PROMPT)(goal)
        time.sleep(0.3)
        ServiceCaller(node, Trigger, names.STOP)(Trigger.Request())
        assert first.result().status.code == Code.STOPPED
    assert (hand.status.code, second.status.code) == (Code.BUSY, Code.BUSY)
    stopped_at = joints()
    time.sleep(0.5)
    assert np.allclose(joints(), stopped_at, atol=2e-3)
    assert abs(stopped_at - before).max() > 0.01


def test_a_gamepad_demonstration_is_recorded_from_the_live_topics(desk, tmp_path):
    node, (terminal, keys) = desk[0], pty.openpty()
    pad, joy = node.create_publisher(Joy, "/joy", 1), Joy(axes=[0.0] * 6, buttons=[0] * 6)
    timer, targets = node.create_timer(0.03, lambda: pad.publish(joy)), []
    node.create_subscription(ServoTarget, names.SERVO_TARGET, targets.append, 10)
    command = [*PICKPLAY, "record", "demo", tmp_path, "--cell", DESK_CELL, "--device", "gamepad"]
    with subprocess.Popen(command, stdin=keys, stderr=subprocess.PIPE, text=True) as recorder:

        def await_steps(count):
            targets.clear()
            eventually(lambda: len(targets) >= count or recorder.poll() is not None, 0.01)

        assert any("Ready" in line for line in recorder.stderr)
        os.write(terminal, b"\n")
        eventually(lambda: pad.get_subscription_count() > 0 or recorder.poll() is not None)
        await_steps(10)
        joy.axes[0] = 0.8  # Without the dead-man button this is neither driven nor recorded.
        await_steps(10)
        joy.axes[0], joy.axes[4], joy.buttons[4] = 0.0, 0.6, 1
        await_steps(30)
        os.write(terminal, b"\nyq")
        said = recorder.communicate(timeout=60)[1]
    timer.cancel()
    assert (recorder.returncode, "Ended" in said) == (0, True), said
    [episode] = load_episodes([tmp_path])
    assert episode.setup.simulated
    assert episode.views == ("left", "right", "wrist")
    assert np.allclose(episode.actions[:, :3], [0, 0, (0.5 / 0.9) ** 2])
    assert episode.positions[-1, 2] - episode.positions[0, 2] > 0.015


def test_the_demo_does_the_task_in_the_video():
    result = pickplay("demo", "mimic", "--headless", "--task", "sort", "--seed", 500)
    assert (result["subgoals"], result["status"]) == (3, "OK")
    assert result["done"] == 3
    assert result["rate_hz"] > 0


def test_our_own_recordings_train_as_they_are(outside_data, demos, tmp_path):
    play, run = tmp_path / "play", tmp_path / "run"
    mesh = outside_data / "hands/mesh"
    pickplay(
        "record", "play", play, "--simulate", "--hand-mesh", mesh, "--seconds", 4, "--headless"
    )
    [episode] = load_episodes([play])
    assert episode.tracked.mean() > 0.5
    for part in ("planner", "policy"):
        pickplay("train", part, play, demos, "-o", run, "--steps", 3)
    trained = Checkpoint.load(run / "mimicplay.safetensors")
    assert [record["steps_of_data"]["play"] for record in trained.history] == [len(episode)] * 2
    assert trained.setup == episode.setup
    trained.check_start(tcp_poses(load_episodes([demos])[0])[0], 0.08)
