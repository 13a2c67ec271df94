import json

import numpy as np
import pytest

from hands.made_up import RIG, write_video
from perception.calibration.camera_info import load_camera_info
from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.stereo import load_stereo, save_stereo
from robot_core.video import VideoWriter, read_video

CAMERA_INFO = """\
image_width: 640
image_height: 480
camera_name: left
camera_matrix: {rows: 3, cols: 3, data: [530., 0., 322., 0., 528., 236., 0., 0., 1.]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.12, 5e-2, 0.001, -0.001, 0]}
"""
ECHOED = """\
header: {frame_id: left}
height: 480
width: 640
distortion_model: plumb_bob
d: [-0.12, 0.05, 0.001, -0.001, 0.0]
k: [530.0, 0.0, 322.0, 0.0, 528.0, 236.0, 0.0, 0.0, 1.0]
---
"""


def marked():
    image = np.zeros((48, 64, 3), np.uint8)
    image[:16, :16, 0] = 255
    return image


def test_a_calibration_survives_its_file(tmp_path):
    save_stereo(RIG, tmp_path / "stereo.json")
    loaded = load_stereo(tmp_path / "stereo.json")
    assert (loaded.left.camera, loaded.right.camera) == (RIG.left.camera, RIG.right.camera)
    np.testing.assert_allclose(loaded.right.base_from_camera, RIG.right.base_from_camera, atol=1e-9)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda fields: fields.pop("right"), "right: Field required"),
        (lambda fields: fields["left"].pop("camera_pose"), "left: camera_pose is missing"),
        (lambda fields: fields["right"].update(K=[[1, 2], [3]]), "right: the rows of K"),
        (lambda fields: fields.update(right=fields["left"]), "in one place"),
        (lambda fields: fields.update(format_version=2), "format_version"),
    ],
)
def test_a_bad_calibration_is_refused_by_name(tmp_path, spoil, cause):
    save_stereo(RIG, path := tmp_path / "stereo.json")
    spoil(fields := json.loads(path.read_text()))
    path.write_text(json.dumps(fields))
    with pytest.raises(InputError, match=cause):
        load_stereo(path)


@pytest.mark.parametrize(
    "content",
    [
        CAMERA_INFO.encode(),
        ECHOED.encode(),
        CAMERA_INFO.replace("\n", "\r\n").encode("utf-16"),
        b"%YAML:1.0\n---\n" + CAMERA_INFO.replace("matrix: ", "matrix: !!opencv-matrix ").encode(),
    ],
)
def test_camera_info_is_read_however_it_was_saved(tmp_path, content):
    (tmp_path / "left.yaml").write_bytes(content)
    expected = Camera(640, 480, 530, 528, 322, 236, (-0.12, 0.05, 0.001, -0.001, 0))
    assert load_camera_info(tmp_path / "left.yaml") == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("plumb_bob", "equidistant", "'equidistant' is not supported"),
        ("530.", "0.", "is the camera calibrated"),
        ("image_width", "wide", "image_width: Field required"),
        ("{rows: 3", "[rows: 3", "not YAML"),
    ],
)
def test_bad_camera_info_is_refused_by_name(tmp_path, old, new, cause):
    (tmp_path / "left.yaml").write_text(CAMERA_INFO.replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_camera_info(tmp_path / "left.yaml")


@pytest.mark.parametrize("turns", range(4))
def test_a_phone_video_comes_upright_with_its_own_timestamps(tmp_path, turns):
    stored, times = np.rot90(marked(), -turns), [0.5, 0.51, 0.55, 0.7]
    path = write_video(tmp_path / "a:b.mp4", [(time, stored) for time in times], 90 * turns)
    frames = list(read_video(path))
    assert [time for time, _ in frames] == pytest.approx([0, 0.01, 0.05, 0.2])
    assert abs(frames[-1][1].astype(int) - marked()).mean() < 4


def test_a_written_video_reads_back_and_a_failed_one_changes_nothing(tmp_path):
    writer = VideoWriter(path := tmp_path / "video.mp4", 64, 48, 25)
    for _ in range(3):
        writer.write(marked())
    writer.close()
    with pytest.raises(InputError, match="does not fit"), VideoWriter(path, 64, 48, 30) as writer:
        writer.write(marked()[1:])
    assert [time for time, _ in read_video(path)] == pytest.approx([0, 0.04, 0.08])
    assert list(tmp_path.iterdir()) == [path]


def test_a_missing_or_cut_video_is_named(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        next(read_video(tmp_path / "cut.mp4"))
    path = write_video(tmp_path / "cut.mp4", [(0, marked())])
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match=r"cut\.mp4 is damaged"):
        next(read_video(path))
