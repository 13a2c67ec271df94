"""The real networks on a real hand."""

import csv
import json
from itertools import islice

import cv2
import numpy as np
import pytest

from hands.made_up import write_video
from perception.hands.alignment import Alignment, align_videos
from perception.hands.finder import HandFinder
from perception.hands.offline import track_videos
from perception.hands.tracker import VIEWS, StereoHandTracker
from robot_core.errors import InputError
from robot_core.poses import make_pose
from robot_core.stereo import PosedCamera, StereoCalibration, save_stereo
from robot_core.video import read_video

FIRST, COUNT = 100, 75  # An excerpt in which the hand moves briskly.
CLOSE = 0.15  # In the clip's unit, so about 7 mm.


@pytest.fixture(scope="module")
def samples(clip):
    return list(track_videos(*clip))


@pytest.fixture(scope="module")
def excerpt(clip):
    """Each view's images at half the calibration's resolution."""
    parts = [islice(read_video(path), FIRST, FIRST + COUNT) for path in clip[:2]]
    return [[cv2.resize(rgb, (360, 360)) for _, rgb in part] for part in parts]


@pytest.fixture(scope="module")
def short_videos(excerpt, tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return [
        write_video(folder / f"{v}.mp4", timed(x[:36])) for v, x in zip(VIEWS, excerpt, strict=True)
    ]


def timed(images, rate=30):
    return [(number / rate, image) for number, image in enumerate(images)]


def distances(found, samples, start=0):
    """From each tracked palm to the whole clip's at the same moment."""
    pairs = [(s, samples[FIRST + start + round(30 * s.time)]) for s in found if s.tracked]
    return np.array([np.linalg.norm(ours.palm - theirs.palm) for ours, theirs in pairs])


def feed(calibration, lefts, rights):
    tracker, found = StereoHandTracker(calibration), []
    for (time, left), right in zip(timed(lefts), rights, strict=True):
        found += tracker.add("left", time, left) + tracker.add("right", time, right)
    return found + tracker.finish()


def test_the_clip_is_tracked_closely_in_nearly_every_frame(samples):
    assert len(samples) == 378
    assert np.mean([sample.tracked for sample in samples]) >= 0.93
    assert np.nanmedian([sample.reprojection_px for sample in samples]) < 2
    assert not any(sample.tracked for sample in samples[:8])  # Only one camera sees it yet.


@pytest.mark.filterwarnings("ignore:SymbolDatabase")
@pytest.mark.parametrize(("model", "complexity"), [("lite", 0), ("full", 1)])
def test_landmarks_agree_with_mediapipes_own_pipeline(excerpt, model, complexity):
    from mediapipe.python.solutions.hands import Hands

    finder, apart = HandFinder(model, search_period_s=np.inf), []
    with Hands(max_num_hands=1, model_complexity=complexity) as reference:
        for time, rgb in timed(excerpt[0][:20]):
            (theirs,) = reference.process(rgb).multi_hand_landmarks
            pixels = 360 * np.array([(point.x, point.y) for point in theirs.landmark])
            finder.survey(time, rgb)
            apart.append(np.linalg.norm(finder.hands[0].pixels - pixels, axis=1).mean())
    assert np.median(apart) < 0.5


def test_a_left_hand_is_tracked_as_well(clip, excerpt, samples):
    mirror, views = make_pose(np.diag([-1, 1, 1])), []
    for view in (clip[2].left, clip[2].right):
        matrix, terms = view.camera.matrix, np.multiply(view.camera.distortion, [1, 1, 1, -1, 1])
        matrix[0, 2] = 719 - matrix[0, 2]
        camera = view.camera.from_matrix(matrix, 720, 720, terms)
        views.append(PosedCamera(camera, mirror @ view.base_from_camera @ mirror))
    found = feed(StereoCalibration(*views), *([x[:, ::-1] for x in side[:30]] for side in excerpt))
    apart = [s.palm * [-1, 1, 1] - samples[FIRST + n].palm for n, s in enumerate(found)]
    assert np.median(np.linalg.norm(apart, axis=1)) < CLOSE


def test_a_second_hand_in_the_images_does_not_steal_the_track(clip, excerpt, samples):
    # The same hand from an earlier moment, held still some 16 cm away.
    others = [cv2.resize(next(islice(read_video(p), 79, None))[1], (360, 360)) for p in clip[:2]]
    (alone,) = feed(clip[2], others[:1], others[1:])
    assert alone.tracked
    sides = []
    for images, other in zip(excerpt, others, strict=True):
        (hand, *_) = HandFinder().survey(0.0, other)
        mask = cv2.fillConvexPoly(
            0 * other, cv2.convexHull(hand.pixels.astype(np.int32)), (1, 1, 1)
        )
        mask = cv2.dilate(mask, np.ones((21, 21))) > 0
        both = [np.where(mask, other, image) for image in images[:36]]
        sides.append([*images[:5], *both[5:23], *[other] * 6, *both[29:]])
    found = feed(clip[2], *sides)
    assert not any(sample.tracked for sample in found[23:29])
    assert sum(sample.tracked for sample in found) >= 26
    assert distances(found, samples).max() < 4 * CLOSE


def test_videos_as_people_bring_them(clip, excerpt, samples, tmp_path):
    """The left is from a phone. The right is faster, earlier, shorter and untagged upside down."""
    phone = [np.rot90(image) for image in excerpt[0][12:]]
    left = write_video(tmp_path / "left.mov", timed(phone), rotation=-90)
    doubled = [np.rot90(image, 2) for image in excerpt[1][:60] for _ in range(2)][1:]
    right = write_video(tmp_path / "right.mkv", timed(doubled, 60))
    alignment = align_videos(left, right, clip[2])
    assert (alignment.offset, alignment.turns) == (pytest.approx(-0.39, abs=0.02), (0, 2))
    found = list(track_videos(left, right, clip[2], alignment=alignment))
    assert len(found) == COUNT - 12
    assert np.mean([sample.tracked for sample in found[:47]]) > 0.93
    assert not any(sample.tracked for sample in found[49:])
    assert np.median(distances(found, samples, 12)) < CLOSE


def test_videos_that_do_not_fit_the_calibration_are_refused(clip, short_videos):
    with pytest.raises(InputError, match="swap left and right"):
        align_videos(*short_videos[::-1], clip[2])
    moved = make_pose(position=(0, 0, 4)) @ clip[2].right.base_from_camera
    calibration = StereoCalibration(clip[2].left, PosedCamera(clip[2].right.camera, moved))
    with pytest.raises(InputError, match="Was a camera moved"):
        align_videos(*short_videos, calibration)


def test_the_command_writes_the_path_and_an_overlay(pickplay, clip, short_videos, tmp_path):
    save_stereo(clip[2], calibration := tmp_path / "stereo.json")
    output, overlay = tmp_path / "path.csv", tmp_path / "overlay.mp4"
    words = ["--calibration", calibration, "-o", output, "--overlay", overlay, "--offset", 0]
    result = json.loads(pickplay("hands", *short_videos, *words, "--json").stdout)
    assert (result["frames"], result["tracked"]) == (36, 36)
    assert result["reprojection_px"] < 2 < result["pairs_per_s"]
    rows = list(csv.DictReader(output.read_text().splitlines()))
    expected = list(track_videos(*short_videos, clip[2], alignment=Alignment()))
    palms = [[float(row[f"palm_{axis}"]) for axis in "xyz"] for row in rows]
    np.testing.assert_allclose(palms, [sample.palm for sample in expected], atol=1e-6)
    frames = [rgb for _, rgb in read_video(overlay)]
    assert (len(frames), frames[0].shape) == (36, (480, 960, 3))
    assert (abs(frames[-1][28:].astype(int) - [40, 220, 90]).max(2) < 40).sum() > 100
