"""Masks from the colour image: how depth vets them, and FastSAM's whole path."""

import pickle
import socket

import numpy as np
import pytest
import torch

from perception.observe import observe
from perception.segmenters import segmenter_named
from perception.segmenters.fastsam import FastSam, import_ultralytics
from perception.targets import single_out
from perception.vetted_masks import VettedMasks
from robot_core.errors import InputError, RobotError
from robot_core.poses import transform
from robot_core.scene import Target
from staging import bench_with, block, shoot

# Two blocks that touch, and one apart.
CENTRES_Y = 0.0, 0.06, -0.15


@pytest.fixture(scope="module")
def frame():
    return shoot(bench_with(*[(block(0.06, 0.06, 0.06), 0.5, y, 0) for y in CENTRES_Y]))


@pytest.fixture(scope="module")
def masks(frame):
    """Of the three blocks, and of the table."""
    points = transform(frame.base_from_camera, frame.camera.rays() * frame.depth[..., None])
    raised = (points[..., 2] > 0.004) & (frame.depth > 0)
    return [*(raised & (abs(points[..., 1] - y) < 0.03) for y in CENTRES_Y), ~raised]


def middles(frame, masks):
    scene = observe(frame, VettedMasks(lambda _: np.reshape(masks, (-1, 480, 640)).astype(bool)))
    points = transform(scene.base_from_table, scene.points)
    return sorted(np.median(points[scene.labels == n, 1]) for n in scene.object_ids)


def test_masks_part_what_touches_whatever_else_they_hold(frame, masks):
    one, other, apart, table = masks
    label = one & (np.arange(480)[:, None] < np.median(np.nonzero(one)[0]))
    for given in (
        masks,
        [one | other, table, label, one, other, one | apart],
        [one],  # The other two were missed.
    ):
        assert middles(frame, given) == pytest.approx(sorted(CENTRES_Y), abs=0.012)


def test_without_a_useful_mask_depth_keeps_every_object(frame, masks):
    for given in ([], [masks[3]], [np.ones((480, 640))]):
        assert middles(frame, given) == pytest.approx([-0.15, 0.03], abs=0.012)


def test_a_point_or_a_box_chooses_among_the_masks(frame, masks):
    scene = observe(frame, VettedMasks(lambda _: np.array(masks)))
    rows, columns = np.nonzero(masks[1])
    box = columns.min() - 8, rows.min() - 8, columns.max() + 8, rows.max() + 8
    for target in (Target(box=box), Target(pixel=(int(columns.mean()), int(rows.mean())))):
        chosen = single_out(scene, frame, target)
        across = transform(scene.base_from_table, chosen.points[chosen.labels > 0])[:, 1]
        assert np.quantile(across, [0.02, 0.98]) == pytest.approx([0.03, 0.09], abs=0.008)
    with pytest.raises(RobotError, match="no object in the box"):
        single_out(scene, frame, Target(box=(0, 0, 20, 20)))


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    """A checkpoint of FastSAM's architecture."""
    import_ultralytics()
    tasks = pytest.importorskip("ultralytics.nn.tasks", reason="the fastsam extra is not installed")
    path = tmp_path_factory.mktemp("fastsam") / "untrained.pt"
    torch.save(
        {
            "model": tasks.SegmentationModel("yolov8n-seg.yaml", nc=1, verbose=False),
            "train_args": {"task": "segment"},
        },
        path,
    )
    return path


def test_it_runs_offline_and_finds_nothing_in_nothing(untrained, monkeypatch):
    contacts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: contacts.append(address))
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: contacts.append(address))
    assert FastSam(untrained)(np.zeros((720, 1280, 3), np.uint8)).shape == (0, 720, 1280)
    assert not contacts


def test_masks_of_a_wide_image_line_up_to_the_pixel(untrained):
    """Only the network is replaced, by one that finds red. Padding and scaling are real."""
    fastsam, image = FastSam(untrained), np.zeros((720, 1280, 3), np.uint8)
    image[40:120, 1000:1200, 0] = image[600:680, 80:240, 0] = image[300:400, 500:600, 2] = 255
    fastsam(image)

    def find_red(padded, *_, **__):
        shapes = torch.zeros(1, 32, padded.shape[2] // 4, padded.shape[3] // 4)
        shapes[0, 0] = torch.nn.functional.avg_pool2d(padded[:, 0] - padded[:, 1], 4)[0] - 0.5
        found = torch.zeros(1, 37, 100)
        found[0, :6, 0] = torch.tensor([320, 192, 640, 384, 0.9, 1])
        return [found, shapes]

    fastsam.model.predictor.model.forward = find_red
    [mask] = fastsam(image)
    assert np.array_equal(mask[[80, 640]], image[[80, 640], :, 0] > 0)
    assert np.array_equal(mask[:, [160, 550, 1100]], image[:, [160, 550, 1100], 0] > 0)


def test_missing_weights_are_not_fetched_and_a_checkpoint_runs_no_code(untrained, tmp_path):
    class Toucher:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    with pytest.raises(InputError, match="weights are not at"):
        segmenter_named("fastsam", tmp_path / "FastSAM-s.pt")
    (tmp_path / "odd.pt").write_bytes(pickle.dumps(Toucher(), 2))
    with pytest.raises(InputError, match="not a FastSAM checkpoint"):
        FastSam(tmp_path / "odd.pt")
    assert not (tmp_path / "ran").exists()
