import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import av
import numpy as np
import pytest

from robot_bringup.domains import PRIVATE_DOMAINS
from robot_bringup.processes import private_domain
from staging import pickplay


def start_demo(*arguments):
    command = [sys.executable, "-m", "robot_bringup", "demo", "--headless", "--json", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def nodes_once_moving(demo):
    assert any("reaching" in line for line in demo.stderr)
    children = Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()
    assert len(children) == 6
    return children


def alive(pids):
    stats = [Path(f"/proc/{pid}/stat") for pid in pids]
    return [stat for stat in stats if stat.exists() and ") Z " not in stat.read_text()]


def test_the_demo_fills_the_box_writes_a_video_and_leaves_no_process(tmp_path):
    video = tmp_path / "my run: 'one'.mp4"
    demo = start_demo("--seed", "1002", "--objects", "2", "--video", str(video))
    nodes = nodes_once_moving(demo)
    output, errors = demo.communicate()
    report = json.loads(output)
    assert (demo.returncode, report["objects"], report["in_box"]) == (0, 2, 2), errors
    assert report["attempts"] >= 2
    assert "Traceback" not in errors
    assert not alive(nodes)
    with av.open(str(video)) as file:
        frames = [frame.to_ndarray(format="gray")[::8, ::8] for frame in file.decode(video=0)]
    assert len(frames) > 250
    assert np.ptp(frames, axis=0).mean() > 5


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_or_killed_demo_leaves_no_process(number):
    demo = start_demo("--seed", "1003", "--objects", "1")
    nodes = nodes_once_moving(demo)
    demo.send_signal(number)
    output, errors = demo.communicate(timeout=60)
    deadline = time.monotonic() + 10
    while alive(nodes) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not alive(nodes)
    if number == signal.SIGINT:
        assert (demo.returncode, json.loads(output)["status"]) == (130, "CANCELLED"), errors


def test_a_node_that_cannot_start_says_why(tmp_path):
    finished = pickplay("demo", "--headless", "--meshes", tmp_path)
    assert finished.returncode == 1
    assert "holds no mesh" in finished.stderr
    assert "Traceback" not in finished.stderr


def test_a_simulation_never_shares_the_users_domain_or_another_simulations(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", str(PRIVATE_DOMAINS[0]))
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    with private_domain() as first:
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        monkeypatch.setenv("ROS_DOMAIN_ID", str(PRIVATE_DOMAINS[0]))
        with private_domain() as second:
            assert len({PRIVATE_DOMAINS[0], first, second}) == 3
