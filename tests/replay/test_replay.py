"""`pickplay replay`, through the real nodes."""

import itertools
import json
import resource
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from rclpy.qos import QoSProfile
from tf2_msgs.msg import TFMessage

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.shipped import SHIPPED_WEIGHTS, shipped_prompt
from replay.bags import COLOR, DEPTH, EXAMPLE, INFO, example, raw_images, stored, write_bag
from robot_bringup.bags.reader import Bag
from robot_core.poses import make_pose
from robot_core.ros import geometry
from robot_core.ros.transforms import TF_STATIC, StaticTransforms
from robot_core.video import read_video
from staging import eventually, json_lines, pickplay


def replay(*arguments, status=0):
    run = pickplay("replay", *arguments, "--json", stdin=subprocess.DEVNULL)
    assert run.returncode == status, run.stderr
    *frames, summary = json_lines(run)
    return frames, summary, run.stderr


@pytest.fixture(scope="module")
def picks():
    return replay(EXAMPLE)


def test_the_example_gives_the_grasps_that_it_records(picks):
    frames, summary, _ = picks
    assert (summary["frames"], summary["compared"], summary["worse"]) == (3, 3, 0)
    assert summary["grasps"] == 3
    assert all(frame["score"] > 0.5 and 0 < frame["position"][2] < 0.2 for frame in frames)


def test_it_repeats_itself_exactly_and_a_regression_fails(picks, tmp_path):
    frames = [dict(frame) for frame in picks[0][1:]]
    frames[1]["position"] = np.add(frames[1]["position"], [0, 0, 0.3]).tolist()
    (tmp_path / "before.jsonl").write_text("\n".join(map(json.dumps, frames)))
    again, summary, _ = replay(
        EXAMPLE, "--start", 1, "--against", tmp_path / "before.jsonl", status=3
    )
    assert [frame["position"] for frame in again] == [f["position"] for f in picks[0][1:]]
    assert [frame.get("worse") for frame in again] == [None, "the pose moved"]
    assert summary["regression"]


def test_a_foreign_bag_without_transforms_or_joints_and_with_a_bad_frame(picks, tmp_path):
    depths = raw_images(DEPTH)
    for number, image in enumerate(depths):
        millimetres = geometry.from_image(image)
        depths[number] = geometry.to_image(
            np.where(millimetres > 0, millimetres / 1000, np.nan), "32FC1"
        )
        depths[number].header = image.header
    depths[1].data = depths[1].data[:1000]
    topics = {
        "/eye/z": stored(depths),
        "/eye/picture": stored(raw_images(COLOR)),
        "/eye/lens": example(INFO)[INFO],
    }
    frames, summary, said = replay(write_bag(tmp_path / "theirs", topics, "SQLITE3", "MESSAGE"))
    assert [frame["status"] for frame in frames] == ["OK", "BAD_FRAME", "OK"]
    assert "in the camera's frame" in said
    assert 0.5 < frames[0]["position"][2] < 1.3
    assert summary["compared"] == 0


def test_transforms_arrive_from_a_volatile_publisher(running):
    with running([]) as (node, _):
        transforms = StaticTransforms(node)
        player = node.create_publisher(TFMessage, TF_STATIC, QoSProfile(depth=1))
        eventually(lambda: player.get_subscription_count() > 0)
        player.publish(
            TFMessage(transforms=[geometry.to_link("a", "b", make_pose(position=[1, 2, 3]))])
        )
        assert eventually(lambda: transforms.lookup("a", "b")[:3, 3].tolist()) == [1, 2, 3]


def start_recording(bag, demos, **options):
    arguments = [
        "--headless",
        "--seed",
        "500",
        "--prompt",
        next(demos.glob("sort*")),
        "--record",
        bag,
    ]
    command = [sys.executable, "-m", "robot_bringup", "demo", "mimic", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


@pytest.fixture(scope="module")
def recording(demos, tmp_path_factory):
    """Of the policy, until Ctrl-C."""
    with start_recording(bag := tmp_path_factory.mktemp("bags") / "run", demos) as demo:
        assert any("20% of" in line for line in demo.stderr)
        demo.send_signal(signal.SIGINT)
        assert demo.wait(60) == 130
    return bag


def test_a_recording_is_whole_after_ctrl_c_and_holds_no_topic_that_moves_an_arm(recording):
    with closing(Bag(recording)) as bag:
        assert not bag.is_cut
        commands = [topic for topic in bag.types if topic.endswith(("trajectory", "servo_target"))]
        assert [topic.split("/")[1] for topic in commands] == ["recorded"] * 2
        assert all(next(bag.messages(topic), None) for topic in commands)


def test_the_policy_takes_its_recorded_steps_again(recording):
    frames, summary, _ = replay(recording)
    assert summary["statuses"] == {"OK": summary["compared"]}
    assert summary["actions"] == summary["compared"] > 20
    assert np.median([frame["off_mm"] for frame in frames]) < 0.05
    assert frames[-1]["progress"] > frames[0]["progress"]


def test_damaged_weights_are_a_regression(recording, tmp_path):
    checkpoint = Checkpoint.load()
    checkpoint.arrays["policy.head.out.weight"] *= -50
    checkpoint.save(tmp_path / "wild.safetensors")
    options = "--weights", tmp_path / "wild.safetensors", "--against", SHIPPED_WEIGHTS
    _, summary, _ = replay(recording, *options, status=3)
    assert summary["worse"] > 0.5 * summary["compared"]


def test_a_persons_hand_is_tracked_in_every_frame(desk_cell, tmp_path):
    views = {"left": [], "right": []}
    for time, frame in itertools.islice(read_video(shipped_prompt("sort")), 30, 90):
        for images, half in zip(views.values(), np.hsplit(frame, 2), strict=True):
            images.append(geometry.to_image(half, "rgb8"))
            images[-1].header.stamp = geometry.to_time(1.8e9 + time)
    bag = write_bag(tmp_path / "play", {f"/usb_{v}/image": stored(m) for v, m in views.items()})
    frames, summary, _ = replay(bag)
    assert (summary["summary"], len(frames)) == ("hands", 60)
    assert summary["statuses"]["OK"] > 50
    assert desk_cell.workspace.contains(np.array([frames[30]["position"]])).all()


def test_a_full_disk_ends_the_recording_by_name_and_leaves_it_readable(demos, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 * 2**20,) * 2)

    with start_recording(tmp_path / "run", demos, preexec_fn=small_disk) as demo:
        said = []
        for wanted in ("ends here", "% of the prompt"):
            assert any(said.append(line) or wanted in line for line in demo.stderr), said
        demo.send_signal(signal.SIGINT)
        assert demo.wait(60) == 130
    with closing(Bag(tmp_path / "run")) as bag:
        assert bag.is_cut
        assert next(bag.messages("/left/image_raw"))
