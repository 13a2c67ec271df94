from dataclasses import replace

import numpy as np
from PIL import Image

from robot_core.frames import save_frame
from staging import bench_with, block, json_lines, pickplay, shoot


def test_each_bad_frame_gets_its_reason_and_the_others_still_run(tmp_path):
    frame = shoot(bench_with((block(0.04, 0.04, 0.04), 0.5, 0, 0)))
    skewed = frame.base_from_camera * [1.05, 1, 1, 1]
    frames = {
        "no-depth": frame,
        "sizes": frame,
        "pose": replace(frame, base_from_camera=skewed),
        "empty": replace(frame, depth=0 * frame.depth),
        "good": replace(frame, base_from_camera=frame.base_from_camera.round(4)),
    }
    for name, content in frames.items():
        save_frame(content, tmp_path / name)
    (tmp_path / "no-depth/depth.png").unlink()
    Image.new("RGB", (320, 240)).save(tmp_path / "sizes/color.png")

    folders = [tmp_path / name for name in ("absent", *frames)]
    finished = pickplay("grasp", "--json", "--draw", tmp_path / "out", *folders)
    *bad, good = json_lines(finished)
    assert finished.returncode == 1
    assert [line["frame"] for line in (*bad, good)] == list(map(str, folders))
    reasons = ["not a folder", "depth.png is missing", "320x240", "camera_pose", "empty"]
    for line, reason in zip(bad, reasons, strict=True):
        assert reason in line["reason"]
        assert line["grasps"] == []

    scores = [grasp["score"] for grasp in good["grasps"]]
    assert scores == sorted(scores, reverse=True)
    assert "reason" not in good
    assert np.linalg.norm(np.array(good["grasps"][0]["pose"])[:3, 3] - [0.5, 0, 0.02]) < 0.03
    assert (np.asarray(Image.open(tmp_path / "out/good.png")) != frame.color).any(
        axis=2
    ).sum() > 300


def test_bad_weights_are_named(tmp_path):
    (tmp_path / "weights.pt").write_bytes(b"\x80\x04 a pickle")
    finished = pickplay("grasp", "--weights", tmp_path / "weights.pt", tmp_path)
    assert finished.returncode == 1
    assert "not a safetensors file" in finished.stderr
