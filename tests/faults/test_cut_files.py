"""Files that were cut short, as by a full disk or a broken copy."""

import shutil

import pytest

from gdn_grasping.weights import SHIPPED_WEIGHTS as GDN_WEIGHTS
from mimicplay_control.shipped import SHIPPED_WEIGHTS
from staging import pickplay


@pytest.mark.parametrize(
    ("source", "command"),
    [
        (GDN_WEIGHTS, "demo --headless --weights {file}"),
        (SHIPPED_WEIGHTS, "demo mimic --headless --weights {file}"),
        (GDN_WEIGHTS, "data info {folder}"),  # As a shard of grasp data.
        ("stow_500_0000.hdf5", "train planner {folder} -o {folder}/run"),
    ],
)
def test_it_is_named_and_left_as_it_is(demos, tmp_path, source, command):
    file = tmp_path / (demos / source).name
    with shutil.copy(demos / source, file).open("r+b") as opened:
        size = opened.truncate(file.stat().st_size // 2)
    finished = pickplay(*command.format(file=file, folder=tmp_path).split())
    assert finished.returncode == 1
    assert f"{file} is cut short" in finished.stderr
    assert "Traceback" not in finished.stderr
    assert file.stat().st_size == size
