"""Reading and writing bags, and finding their topics. No node runs here."""

import shutil
from array import array
from contextlib import closing

import cv2
import numpy as np
import pytest
import zstandard
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import CompressedImage

from replay.bags import DEPTH, EXAMPLE, INFO, JOINTS, example, write_bag
from robot_bringup.bags import storage
from robot_bringup.bags.reader import Bag
from robot_bringup.bags.writer import BagWriter
from robot_bringup.replay.results import Comparison, Result, read_results
from robot_bringup.replay.topics import Sample, TopicFinder, refuse_to_guess
from robot_bringup.ros.replay.compressed import decompressed
from robot_core.errors import InputError
from robot_core.ros import geometry


def contents(path):
    with closing(Bag(path)) as bag:
        return {topic: (kind, list(bag.messages(topic))) for topic, kind in bag.types.items()}


def test_another_library_reads_our_bag_by_its_own_definitions():
    with AnyReader([EXAMPLE]) as reader:
        [grasps] = [c for c in reader.connections if c.topic == "/pickplay/planned_grasps"]
        plans = [
            reader.deserialize(data, grasps.msgtype) for _, _, data in reader.messages([grasps])
        ]
    assert len(plans) == 3
    assert all(0.5 < plan.grasps[0].score <= 1 for plan in plans)


@pytest.mark.parametrize("kind", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("compression", [None, "FILE", "MESSAGE"])
def test_every_storage_and_compression_gives_the_same_messages(tmp_path, kind, compression):
    topics = example(INFO, JOINTS)
    bag = write_bag(tmp_path / "run", topics, kind, compression).rename(tmp_path / "my run #1?")
    assert contents(bag) == contents(bag / "metadata.yaml") == topics


def test_the_parts_of_a_split_bag_are_read_in_the_order_of_their_numbers(tmp_path):
    for number in range(12):
        part = write_bag(
            tmp_path / str(number), {INFO: ("sensor_msgs/msg/CameraInfo", [bytes([number])])}
        )
        (tmp_path / "split").mkdir(exist_ok=True)
        shutil.move(next(part.glob("*.mcap")), tmp_path / "split" / f"run_7_{number}.mcap")
    (tmp_path / "split" / "._run_7_0.mcap").write_text("as macOS leaves them")
    assert contents(tmp_path / "split")[INFO][1] == [bytes([number]) for number in range(12)]


def test_a_bag_that_is_cut_anywhere_gives_what_came_before_the_cut(tmp_path):
    whole, frames, counts = next(EXAMPLE.glob("*.mcap")).read_bytes(), example(DEPTH)[DEPTH][1], []
    for size in (0, 5, 8, 40, *range(1000, len(whole), len(whole) // 9), len(whole) - 1):
        (tmp_path / "cut.mcap").write_bytes(whole[:size])
        with closing(Bag(tmp_path)) as bag:
            counts.append(len(read := list(bag.messages(DEPTH))))
            assert bag.is_cut
            assert read == frames[: len(read)]
    assert counts == sorted(counts)
    assert (counts[0], counts[-1]) == (0, 3)


def test_what_was_flushed_survives_a_crash_and_no_recording_replaces_another(tmp_path):
    writer = BagWriter(tmp_path / "run")
    writer.add_topic("/a", "std_msgs/msg/Empty", "")
    writer.write("/a", 1, b"kept")
    writer.flush()
    assert contents(tmp_path / "run")["/a"][1] == [b"kept"]
    with pytest.raises(InputError, match="exists already"):
        BagWriter(tmp_path / "run")
    writer.close()


def test_what_is_no_bag_or_is_damaged_is_refused_with_the_cause(tmp_path):
    whole = next(EXAMPLE.glob("*.mcap")).read_bytes()
    for name, data, cause in (
        ("old.bag", b"#ROSBAG V2.0", "ROS 1"),
        ("text.mcap", b"not a bag at all", "not an MCAP file"),
        ("text.db3", b"not a bag at all" * 99, "cannot be read as a bag"),
        ("text.db3.zstd", b"not a bag at all", "damaged"),
        ("flipped.mcap", whole[:90000] + bytes(100) + whole[90100:], "damaged"),
    ):
        (tmp_path / name).write_bytes(data)
        with pytest.raises(InputError, match=cause):
            contents(tmp_path / name)
    with pytest.raises(InputError, match="several bags"):
        contents(tmp_path)


@pytest.mark.parametrize("form", ["MCAP", "SQLITE3", "packed"])
def test_a_message_over_the_limit_is_refused(tmp_path, monkeypatch, form):
    monkeypatch.setattr(storage, "MAX_RECORD_BYTES", 2**20)
    data = zstandard.compress(bytes(2**21)) if form == "packed" else bytes(2**21)
    topics = {INFO: ("sensor_msgs/msg/CameraInfo", [data])}
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        contents(write_bag(tmp_path / "big", topics, form.replace("packed", "MCAP")))


def test_inverse_depth_is_decompressed_to_metres():
    metres, scale, shift = np.array([[0.5, 0.0], [1.25, 3.0]]), 10100.0, -1009.0
    inverse = (
        np.where(metres > 0, scale / np.maximum(metres, 0.1) + shift, 0).round().astype(np.uint16)
    )
    data = (
        bytes(4) + np.float32([scale, shift]).tobytes() + cv2.imencode(".png", inverse)[1].tobytes()
    )
    image = decompressed(
        CompressedImage(format="32FC1; compressedDepth png", data=array("B", data))
    )
    np.testing.assert_allclose(geometry.from_image(image), metres, atol=1e-3)
    with pytest.raises(InputError, match="rvl"):
        decompressed(
            CompressedImage(format="16UC1; compressedDepth rvl", data=array("B", bytes(40)))
        )


def finder(cell, given=None, **samples):
    named = {"/" + name.replace("__", "/"): sample for name, sample in samples.items()}
    return TopicFinder(named, cell, given or {}, refuse_to_guess)


DEPTH_IMAGE, COLOR_IMAGE, LENS = (Sample(k, "rgb", (640, 480)) for k in ("depth", "color", "info"))
NATIVE_DEPTH, NATIVE_LENS = (Sample(kind, "ir", (848, 480)) for kind in ("depth", "info"))


def test_a_renamed_realsense_gives_its_aligned_topics(cell):
    topics = finder(
        cell,
        top__depth__image_rect_raw=NATIVE_DEPTH,
        top__depth__camera_info=NATIVE_LENS,
        top__aligned_depth_to_color__image_raw=DEPTH_IMAGE,
        top__aligned_depth_to_color__camera_info=LENS,
        top__color__camera_info=LENS,
        top__color__image_raw=COLOR_IMAGE,
        top__color__image_raw__compressed=COLOR_IMAGE,
    )
    assert [topics.find(role) for role in ("depth", "info", "color", "joints")] == [
        "/top/aligned_depth_to_color/image_raw",
        "/top/aligned_depth_to_color/camera_info",
        "/top/color/image_raw",
        None,
    ]


def test_unknown_names_are_found_by_type_and_unregistered_colour_is_not_used(cell):
    topics = finder(
        cell, z=NATIVE_DEPTH, ir__image=NATIVE_DEPTH, k=NATIVE_LENS, k2=LENS, c=COLOR_IMAGE
    )
    assert [topics.find(role) for role in ("depth", "info", "color")] == ["/z", "/k", None]


def test_an_ambiguous_topic_is_asked_for_and_a_wrong_answer_is_named(cell):
    both = {"one": DEPTH_IMAGE, "two": DEPTH_IMAGE}
    with pytest.raises(InputError, match="any of /one, /two; give --topic depth=NAME"):
        finder(cell, **both).find("depth")
    assert finder(cell, {"depth": "two"}, **both).find("depth") == "/two"
    with pytest.raises(InputError, match="no depth topic /three; it has /one, /two"):
        finder(cell, {"depth": "/three"}, **both)


@pytest.mark.parametrize(
    ("change", "worse"),
    [
        ({}, None),
        ({"quaternion": (0, 0, 1, 0), "score": 1.0}, None),
        ({"position": (0.03, 0, 0), "other_poses": [[0.01, 0, 0, 0, 0, 0, 1]]}, None),
        ({"position": (0.03, 0, 0)}, "the pose moved"),
        ({"quaternion": (0, 0, 0.5, 0.866)}, "the pose moved"),
        ({"score": 0.7}, "the score fell"),
        ({"grip": True}, "the grip changed"),
        ({"status": "NO_GRASP", "position": None}, "it had a result"),
        ({"time": 2.5, "score": 0.1}, None),
    ],
)
def test_a_frame_is_judged_against_the_one_of_its_time(change, worse):
    good = {"job": "grasp", "time": 2.0, "position": (0, 0, 0), "score": 0.9}
    references = iter(
        [Result(job="grasp", time=1.0), Result(**good), Result(**good | {"time": 3.0})]
    )
    assert Comparison(references, 0.02).judge(Result(**good | change)).worse == worse


def test_a_report_is_read_as_an_editor_saves_it_and_a_bad_line_is_named(tmp_path):
    line = '{"format_version": 1, "job": "hands", "time": 1.5}'
    (path := tmp_path / "report").write_bytes(
        f'\ufeff{line}\r\n\r\n{{"summary": "hands"}}'.encode()
    )
    assert [result.time for result in read_results(path, "hands")] == [1.5]
    path.write_text(f"{line}\n{line[:-9]}")
    with pytest.raises(InputError, match="line 2"):
        list(read_results(path, "hands"))
