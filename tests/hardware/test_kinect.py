"""Kinect recordings, from one real capture."""

import av
import numpy as np
import pytest

from perception.cameras.kinect_calibration import KinectCalibration
from perception.cameras.kinect_recording import load_recorded_frame, read_captures
from robot_core.errors import InputError
from robot_core.poses import invert, transform
from robot_core.video import VideoWriter
from staging import json_lines, pickplay


@pytest.fixture(scope="module")
def recording(outside_data):
    return outside_data / "kinect/recording.mkv"


def calibration(outside_data, depth_size=(640, 576), color_size=(1280, 720)):
    raw = (outside_data / "kinect/calibration.json").read_bytes()
    return KinectCalibration.parse(raw, depth_size, color_size)


def rerecorded(source, path, colors):
    """The same capture once for each entry, which keeps that share of its JPEG."""
    with av.open(source) as old, av.open(path, "w", options={"allow_raw_vfw": "1"}) as new:
        tracks = [new.add_stream_from_template(stream) for stream in old.streams.video[:2]]
        for track, title in zip(tracks, ("COLOR", "DEPTH"), strict=True):
            track.metadata["title"] = title
        new.add_attachment("calibration.json", "application/json", old.streams.attachments[0].data)
        jpeg, depth = (p for p in old.demux(old.streams.video[:2]) if p.size)
        for number, share in enumerate(colors):
            for track, data in zip(
                tracks, (bytes(jpeg)[: int(share * jpeg.size)], bytes(depth)), strict=True
            ):
                if data:
                    packet = av.Packet(data)
                    packet.stream, packet.time_base = track, jpeg.time_base
                    packet.pts = packet.dts = 200_000 * number
                    new.mux(packet)
    return path


def test_the_calibration_gives_the_numbers_that_the_sdk_does(outside_data):
    kinect = calibration(outside_data)
    assert np.allclose(kinect.color.rays()[300, 250] * 250, [-154.5366, -26.1217, 250], atol=0.02)
    in_depth = np.array([[1.0314664, 1.3258529, 2.1176611]])
    assert np.allclose(transform(kinect.color_from_depth, in_depth), [1, 1.5, 2], atol=1e-5)


@pytest.mark.parametrize(
    "sizes", [((640, 576), (1280, 720)), ((320, 288), (2048, 1536)), ((512, 512), (1280, 720))]
)
def test_a_slanted_plane_is_registered_whole_and_in_place(outside_data, sizes):
    kinect, normal = calibration(outside_data, *sizes), np.array([0.1, -0.4, 0.9])

    def depth_of(rays, turn, offset):
        return offset / (rays @ turn @ normal)

    depth_from_color = invert(kinect.color_from_depth)
    rays = kinect.depth.rays()
    raw = np.where(np.linalg.norm(rays[..., :2], axis=2) < 1.2, depth_of(rays, np.eye(3), 800), 0)
    expected = depth_of(
        kinect.color.rays(),
        depth_from_color[:3, :3].T,
        800 - 1000 * normal @ depth_from_color[:3, 3],
    )
    registered = kinect.registered(np.rint(raw).astype(np.uint16))
    height, width = registered.shape
    assert registered[height // 4 : -height // 4, width // 3 : -width // 3].all()
    errors = (registered - expected)[registered > 0]
    assert abs(np.median(errors)) < 0.7
    assert np.quantile(abs(errors), 0.99) < 5


def test_a_real_recording_gives_colour_with_depth_in_its_pixels(recording):
    frame = load_recorded_frame(recording)
    assert frame.color.shape == (720, 1280, 3)
    assert (frame.depth > 0).mean() > 0.3
    assert 0.3 < np.median(frame.depth[frame.depth > 0]) < 5


def test_missing_and_damaged_colour_is_skipped_and_never_garbled(recording, tmp_path):
    whole = load_recorded_frame(recording)
    path = rerecorded(recording, tmp_path / "gaps.mkv", [0, 0.5, 1, 0])
    colors = [capture.color() for capture in read_captures(path)]
    assert [color is None for color in colors] == [True, True, False, True]
    assert np.array_equal(load_recorded_frame(path).color, whole.color)
    last = load_recorded_frame(path, at_s=0.5)
    assert last.color is None
    assert np.array_equal(last.depth, whole.depth)
    with pytest.raises(InputError, match="no depth image from 9 s"):
        load_recorded_frame(path, at_s=9)


def test_the_grasp_command_takes_a_recording_and_names_one_that_is_not(recording, tmp_path):
    with VideoWriter(film := tmp_path / "film.mkv", 64, 48, 10) as video:
        video.write(np.zeros((48, 64, 3), np.uint8))
    real, other = json_lines(pickplay("grasp", recording, film, "--json"))
    assert real["grasps"] or "mkv" not in real["reason"]
    assert "not a Kinect recording" in other["reason"]
