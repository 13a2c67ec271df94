"""The tracker's geometry and judgement, on landmarks whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hands.made_up import FOCUS, RIG, detection, skeleton, wandering
from perception.hands.agreement import Recording, best_agreement
from perception.hands.matching import Sighting, match
from perception.hands.tracker import StereoHandTracker
from perception.hands.triangulation import intersect, project, sight_lines
from robot_core.errors import InputError
from robot_core.poses import make_pose
from robot_core.stereo import PosedCamera, StereoCalibration

VIEWS = {"left": RIG.left, "right": RIG.right}
near_focus = st.tuples(*[st.floats(-0.15, 0.15)] * 3).map(lambda shift: FOCUS + shift)
ticks = np.arange(0, 3, 1 / 30)


def one_hand(view, time):
    return [detection(VIEWS[view], wandering(time))]


def track(hands=one_hand, left=ticks, right=ticks + 0.013, rig=RIG, late=0.07, **settings):
    """The right camera's frames arrive `late`."""
    tracker, samples = StereoHandTracker(rig, **settings), []
    frames = [(t, "left", t) for t in left] + [(t + late, "right", t) for t in right]
    for _, view, time in sorted(frames):
        samples += tracker.merge(view, Sighting(time, hands(view, time)))
    return samples + tracker.finish()


def errors(samples):
    return np.array([np.linalg.norm(s.palm - wandering(s.time)) for s in samples if s.tracked])


def gaps(samples):
    return [sample.time for sample in samples[1:] if not sample.tracked]


@given(near_focus)
def test_triangulation_undoes_projection_through_distorting_lenses(point):
    lines = [sight_lines(view, project(view, point[None])) for view in VIEWS.values()]
    found, miss = intersect(RIG.left, RIG.right, *lines)
    np.testing.assert_allclose(found[0], point, atol=1e-5)
    assert miss[0] < 1e-5
    assert intersect(RIG.left, RIG.right, -lines[0], -lines[1])[1][0] == np.inf


@given(near_focus)
def test_the_reported_error_is_the_distance_to_the_reprojected_landmarks(palm):
    seen = [detection(view, palm) for view in VIEWS.values()]
    seen[0] = replace(seen[0], pixels=seen[0].pixels + np.array([0, 4]))
    (hand,) = match(RIG.left, RIG.right, seen[:1], seen[1:])
    offsets = [
        project(v, hand.points) - s.pixels for v, s in zip(VIEWS.values(), seen, strict=True)
    ]
    assert hand.reprojection_px == pytest.approx(np.linalg.norm(offsets, axis=2).mean(), rel=0.15)


@given(near_focus, st.sampled_from([0.5, 1.5, 3]))
def test_another_resolution_scales_pixels_about_the_image_corner(point, scale):
    other = RIG.left.resized(int(640 * scale), int(480 * scale), "left")
    expected = (project(RIG.left, point[None]) + 0.5) * scale - 0.5
    np.testing.assert_allclose(project(other, point[None]), expected, atol=1e-6)


@pytest.mark.parametrize(("shape", "cause"), [((640, 480), "on its side"), ((360, 640), "shape")])
def test_images_of_another_shape_are_refused(shape, cause):
    with pytest.raises(InputError, match=cause):
        StereoHandTracker(RIG).add("left", 0.0, np.zeros((*shape, 3), np.uint8))


@pytest.mark.parametrize(("left_hz", "right_hz", "late"), [(30, 100, 0.1), (100, 30, -0.1)])
def test_unsynchronised_cameras_that_drop_frames_give_the_true_path(left_hz, right_hz, late):
    left = np.delete(np.arange(0.02, 2, 1 / left_hz), [7, 20])
    right = np.delete(np.arange(0.003, 2.1, 1 / right_hz), [11, 30, 31])
    samples = track(left=left, right=right, late=late)
    assert [sample.time for sample in samples] == list(left)
    assert not gaps(samples)
    assert np.median(errors(samples)) < 0.0005
    thumb, index = skeleton(wandering(samples[25].time))[[4, 8]]
    assert samples[25].opening == pytest.approx(np.linalg.norm(thumb - index), abs=0.001)
    np.testing.assert_allclose(samples[25].pinch, (thumb + index) / 2, atol=0.001)


def test_noise_is_filtered():
    rng = np.random.default_rng(0)
    shaken = {time: wandering(time) + rng.normal(0, 0.003, 3) for time in ticks}
    samples = track(lambda view, time: [detection(VIEWS[view], shaken[time])], right=ticks)
    raw = [np.linalg.norm(palm - wandering(time)) for time, palm in shaken.items()]
    assert errors(samples).mean() < 0.7 * np.mean(raw)


@pytest.mark.parametrize("silent", ["left", "right"])
def test_a_silent_camera_leaves_a_marked_gap(silent):
    samples = track(**{silent: ticks[(ticks < 1) | (ticks > 2.2)]})
    assert all(np.diff([sample.time for sample in samples]) > 0)
    assert not any(sample.tracked for sample in samples if 1.05 < sample.time < 2.15)
    assert len(gaps(samples)) >= 10
    assert np.isnan([s.palm for s in samples if not s.tracked]).all()
    assert samples[-2].tracked


@pytest.mark.parametrize("views", [["left"], ["left", "right"]])
def test_a_wrong_detection_becomes_a_gap_and_spares_its_neighbours(views):
    def hands(view, time):
        wrong = time == ticks[40] and view in views
        return [detection(VIEWS[view], wandering(time) + np.array([0, 0, 0.06 * wrong]))]

    samples = track(hands, right=ticks)
    assert gaps(samples) == [ticks[40]]
    assert errors(samples).max() < 0.002


@pytest.mark.parametrize(
    ("rightness", "comes_at", "hidden_s"), [(1, 0.3, 1.6), (1, 1.0, 0.7), (0, 1.5, 1.6)]
)
def test_a_second_hand_does_not_steal_the_track_of_a_hidden_one(rightness, comes_at, hidden_s):
    def hands(view, time):
        other = [detection(VIEWS[view], FOCUS + np.array([-0.1, 0.3, 0]), rightness)] * bool(
            time > comes_at
        )
        return other + ([] if 1 < time < 1 + hidden_s else one_hand(view, time))

    samples = track(hands)
    assert errors(samples).max() < 0.002
    assert all(0.95 < time < 1.1 + hidden_s for time in gaps(samples))


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_hand_that_is_asked_for_is_tracked(side):
    def hands(view, time):
        other = detection(VIEWS[view], FOCUS + np.array([0, 0.25, 0]), side != "right")
        return [other, detection(VIEWS[view], wandering(time), side == "right")]

    samples = track(hands, side=side)
    assert not gaps(samples)
    assert errors(samples).max() < 0.002


def test_a_calibration_in_millimetres_gives_the_same_path_in_millimetres():
    poses = [view.base_from_camera for view in VIEWS.values()]
    poses = [make_pose(pose[:3, :3], 1000 * pose[:3, 3]) for pose in poses]
    rig = StereoCalibration(*map(PosedCamera, (RIG.left.camera, RIG.right.camera), poses))
    palms = [[sample.palm for sample in samples] for samples in (track(), track(rig=rig))]
    np.testing.assert_allclose(1000 * np.array(palms[0]), palms[1], atol=1e-3)


@pytest.mark.parametrize("offset", [-2.71, 0.0, 0.05, 3.333])
def test_the_start_offset_is_found_from_the_motion(offset):
    left, right = (
        Recording.of(VIEWS[view], [Sighting(t, one_hand(view, t + start)) for t in ticks * 2.5])
        for view, start in (("left", 0), ("right", offset))
    )
    fit = best_agreement(left, right)
    assert fit.offset == pytest.approx(offset, abs=0.004)
    assert fit.rival > 3 * fit.disagreement
