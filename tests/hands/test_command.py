"""`pickplay hands` where there is no hand, or something is wrong."""

import json

import numpy as np
import pytest

from hands.made_up import RIG, write_video
from robot_core.errors import InputError
from robot_core.stereo import save_stereo


@pytest.fixture
def hands(pickplay, tmp_path):
    def run(output, width=160):
        frames = [(number / 30, np.full((120, width, 3), 90, np.uint8)) for number in range(4)]
        videos = [write_video(tmp_path / f"{view}.mp4", frames) for view in ("left", "right")]
        save_stereo(RIG, calibration := tmp_path / "stereo.json")
        return pickplay("hands", *videos, "--calibration", calibration, "-o", output, "--json")

    return run


def test_an_empty_scene_is_all_gaps_and_says_so(hands, tmp_path):
    result = hands(tmp_path / "path.npz")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["tracked"] == 0
    assert "no hand was seen" in json.loads(result.stdout)["reason"]
    with np.load(tmp_path / "path.npz") as path:
        assert (path["format_version"], path["palm"].shape) == (1, (4, 3))
        assert np.isnan(path["palm"]).all()
    hands(tmp_path / "path.json")
    path = json.loads((tmp_path / "path.json").read_text())
    assert (path["tracked"], path["pinch"]) == ([False] * 4, [None] * 4)


def test_a_refusal_keeps_the_old_output(hands, tmp_path):
    (output := tmp_path / "path.csv").write_text("earlier work")
    with pytest.raises(InputError, match="214x120, but that camera was calibrated at 640x480"):
        hands(output, width=214)
    assert output.read_text() == "earlier work"
    assert not list(tmp_path.glob(".*"))


def test_an_input_is_never_overwritten(hands, tmp_path):
    with pytest.raises(InputError, match="named twice"):
        hands(tmp_path / "stereo.json")
