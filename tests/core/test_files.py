import json

import numpy as np
import pytest
from PIL import Image

from robot_core.camera import Camera
from robot_core.cell import DEFAULT_CELL, load_cell
from robot_core.errors import InputError
from robot_core.frames import Frame, load_frame, save_frame
from robot_core.poses import look_at
from robot_core.storage import read_arrays, write_arrays


@pytest.fixture
def folder(tmp_path):
    camera = Camera(8, 6, 10, 10, 4, 3, (0.1, 0, 0, 0, 0))
    depth = np.arange(48, dtype=np.float32).reshape(6, 8) / 100
    save_frame(
        Frame(depth, camera, np.zeros((6, 8, 3), np.uint8), look_at((1, 0, 1), (0, 0, 0))), tmp_path
    )
    return tmp_path


def edit_camera(folder, **changes):
    fields = json.loads((folder / "camera.json").read_text()) | changes
    (folder / "camera.json").write_text(
        json.dumps({k: v for k, v in fields.items() if v != "gone"})
    )


def test_a_frame_survives_saving(folder):
    frame = load_frame(folder)
    np.testing.assert_allclose(frame.depth.ravel(), np.arange(48) / 100, atol=1e-6)
    np.testing.assert_allclose(frame.base_from_camera, look_at((1, 0, 1), (0, 0, 0)), atol=1e-12)
    assert frame.camera == Camera(8, 6, 10, 10, 4, 3, (0.1, 0, 0, 0, 0))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_camera_json_reads_as_windows_saves_it(folder, encoding):
    clean = load_frame(folder)
    edit_camera(folder, K=clean.camera.matrix.ravel().tolist(), note="größer", width=8.0)
    text = (folder / "camera.json").read_text().replace(",", ",\r\n")
    (folder / "camera.json").write_bytes(text.encode(encoding))
    assert load_frame(folder).camera == clean.camera


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"K": "gone"}, "K"),
        ({"K": [[10, 0, 0], [0, 10, 0], [4, 3, 1]]}, "transposed"),
        ({"K": [[10, 0, 4], [0, 10]]}, "rows of K"),
        ({"width": 16}, "depth.png is 8x6, but camera.json says 16x6"),
        ({"width": 10**6, "height": 10**6}, "limit"),
        ({"depth_unit_m": 0}, "depth_unit_m"),
        ({"distortion": [0.1]}, "distortion has 1 terms"),
        ({"camera_pose": np.eye(3).tolist()}, "camera_pose must be a 4x4"),
        ({"format_version": 2}, "format_version"),
    ],
)
def test_a_bad_camera_file_is_named(folder, changes, reason):
    edit_camera(folder, **changes)
    with pytest.raises(InputError, match=reason):
        load_frame(folder)


def test_bad_images_are_named(folder):
    Image.new("RGB", (8, 6)).save(folder / "depth.png")
    with pytest.raises(InputError, match="16-bit"):
        load_frame(folder)
    (folder / "depth.png").write_bytes(b"\x89PNG")
    with pytest.raises(InputError, match=r"depth\.png cannot be read"):
        load_frame(folder)


def test_stored_arrays_refuse_another_kind_a_newer_version_and_a_cut(tmp_path):
    path = tmp_path / "x.safetensors"
    write_arrays(path, "weights", 2, {"a": np.arange(100.0)}, {"note": 1})
    assert read_arrays(path, "weights", 2)[1] == {"note": 1}
    with pytest.raises(InputError, match="holds weights, not data"):
        read_arrays(path, "data", 2)
    with pytest.raises(InputError, match="format version 2"):
        read_arrays(path, "weights", 1)
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(InputError, match="cut short"):
        read_arrays(path, "weights", 2)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("workspace:", "work_space:", "work_space"),
        ("speed: 0.5", "speed: 50", "speed"),
        ("robot: fr3", "robot: ur5", "robot must be one of fr3"),
        ("size: [0.46, 0.36, 0.14]", "size: [460, 360, 140]", r"box\.size"),
        ("speed: 0.5", "speed: 0.1\nspeed: 0.5", "speed"),
    ],
)
def test_a_mistake_in_the_cell_file_is_named(tmp_path, old, new, reason):
    (tmp_path / "cell.yaml").write_text(DEFAULT_CELL.read_text().replace(old, new))
    with pytest.raises(InputError, match=reason):
        load_cell(tmp_path / "cell.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_cell_file_reads_as_windows_saves_it(tmp_path, encoding):
    text = DEFAULT_CELL.read_text().replace("\n", "\r\n")
    (tmp_path / "cell.yaml").write_bytes(text.encode(encoding))
    assert load_cell(tmp_path / "cell.yaml") == load_cell()
