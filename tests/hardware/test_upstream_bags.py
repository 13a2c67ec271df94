"""Upstream's `ros2 bag`, with our bags and our nodes."""

import re
import signal
import subprocess
from importlib.util import find_spec

import pytest
from robot_interfaces.srv import Observe

from robot_bringup import graph
from robot_core.cell import DEFAULT_CELL
from robot_core.errors import Code
from robot_core.ros import names
from robot_core.ros.clients import ServiceCaller
from robot_core.ros.transforms import TF_STATIC
from staging import eventually, json_lines, pickplay

pytestmark = pytest.mark.skipif(not find_spec("ros2bag"), reason="the ROS wheels have no rosbag2")


def grown(folder, megabytes):
    return lambda: sum(file.stat().st_size for file in folder.glob("*")) > megabytes * 2**20


def test_it_plays_our_recording_into_our_nodes_even_from_an_offset(running, tmp_path):
    bag = tmp_path / "ours"
    with running(
        [graph.recorder(DEFAULT_CELL, True, bag), graph.simulator(DEFAULT_CELL, objects=2)]
    ):
        eventually(grown(bag, 14))
    info = subprocess.run(["ros2", "bag", "info", bag], capture_output=True, text=True, check=True)
    assert "/joint_states | Type: sensor_msgs/msg/JointState" in info.stdout
    [perception] = [n for n in graph.grasp_and_drop(DEFAULT_CELL, True) if n.name == "perception"]
    play = ["ros2", "bag", "play", bag, "--clock", "--start-offset", "1", "--loop", "--rate", "0.5"]
    with (
        running([perception]) as (node, _),
        subprocess.Popen(play, stdin=subprocess.DEVNULL) as player,
    ):
        observe = ServiceCaller(node, Observe, names.OBSERVE)
        try:
            eventually(lambda: observe(Observe.Request()).status.code == Code.OK)
            seen = eventually(lambda: {*observe(Observe.Request()).scene.labels} or False)
        finally:
            player.send_signal(signal.SIGINT)
    assert seen - {0} == {1, 2}


def test_it_reindexes_a_recording_whose_recorder_was_killed(running, tmp_path):
    bag = tmp_path / "ours"
    nodes = [graph.recorder(DEFAULT_CELL, True, bag), graph.simulator(DEFAULT_CELL, objects=1)]
    with running(nodes) as (_, processes):
        eventually(grown(bag, 8))
        processes.children["recorder"].kill()
    subprocess.run(["ros2", "bag", "reindex", bag], check=True)
    info = subprocess.run(["ros2", "bag", "info", bag], capture_output=True, text=True, check=True)
    assert re.search(r"/joint_states .* Count: [1-9]", info.stdout)


@pytest.mark.parametrize(
    "options",
    [
        "--storage mcap --storage-preset-profile zstd_fast --max-bag-duration 1",
        "--storage sqlite3 --compression-mode file --compression-format zstd",
    ],
)
def test_we_replay_what_it_records(running, cell, tmp_path, options):
    camera, bag = cell.cameras.depth, tmp_path / "theirs"
    topics = [camera.depth_topic, camera.info_topic, names.JOINT_STATES, TF_STATIC]
    record = [
        "ros2",
        "bag",
        "record",
        "-o",
        bag,
        "--max-cache-size",
        "0",
        *options.split(),
        "--topics",
        *topics,
    ]
    with (
        running([graph.simulator(DEFAULT_CELL, objects=2)]),
        subprocess.Popen(record, stdin=subprocess.DEVNULL) as recorder,
    ):
        try:
            eventually(grown(bag, 8))
        finally:
            recorder.send_signal(signal.SIGINT)
    run = pickplay("replay", bag, "--json")
    assert run.returncode == 0, run.stderr
    *frames, _ = json_lines(run)
    assert len(frames) > 2
    assert {(frame["status"], frame["objects"]) for frame in frames} == {("OK", 2)}
