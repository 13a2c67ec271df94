import numpy as np
import pytest
from hypothesis import given

from robot_bringup.bench.rates import rate
from robot_bringup.bench.variants import earth_movers_distance
from robot_core.poses import make_pose
from staging import json_lines, pickplay, rigid_poses


@given(rigid_poses, rigid_poses)
def test_the_distance_ignores_order_and_half_turns_and_measures_a_shift(one, other):
    grasps = np.array([one, other])
    shifted = make_pose(position=[0.003, 0, 0.004]) @ grasps[::-1] @ np.diag([-1.0, -1, 1, 1])
    assert earth_movers_distance(grasps, shifted) == pytest.approx(0.005, abs=1e-6)


def test_the_interval_is_wilsons():
    assert rate(45, 50) == {"rate": 0.9, "of": 50, "interval": [0.786, 0.957]}


def test_heaps_are_cleared_with_the_whole_arm():
    (report,) = json_lines(
        pickplay("bench", "grasp", "--suite", "heaps", "--count", 2, "--seed", 1000, "--json")
    )
    assert report["cleared"]["of"] == 10
    assert report["cleared"]["rate"] >= 0.8


def test_variants_are_compared_on_the_same_scenes():
    finished = pickplay(
        "bench", "grasp", "--suite", "variants", "--count", 4, "--seed", 1000, "--json"
    )
    rows = [row for row in json_lines(finished) if "success" in row]
    assert len(rows) == 6
    assert len({row["success"]["of"] for row in rows}) == 1


def test_the_speed_of_a_feature_is_given_for_each_interface():
    options = "--feature", "policy", "--size", "usual", "--repeats", 1, "--json"
    python, ros, headlines = json_lines(pickplay("bench", "speed", *options))
    assert (python["interface"], python["of"], ros["interface"], ros["of"]) == (
        "python",
        70,
        "ros",
        69,
    )
    assert headlines == {
        "policy_step_ms": python["median_ms"],
        "reference_policy_step_ms": python["peer"]["median_ms"],
    }
    assert 0 < python["peak_mb"] < python["peer"]["peak_mb"]
