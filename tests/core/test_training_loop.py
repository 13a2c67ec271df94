"""The loop that every model shares, on CUDA where there is one."""

import numpy as np
import pytest
import torch
from torch import nn

from mimicplay_control.networks.encoders import Encoder
from mimicplay_control.sizes import EncoderSize
from robot_core.training import Schedule, train


class Brightness:
    """An objective that is interrupted after some steps."""

    fingerprint = "noise"

    def __init__(self, steps_left):
        self.steps_left = steps_left

    def batch(self, rng, validation):
        images = rng.integers(256, size=(4, 16, 16, 3), dtype=np.uint8)
        return images, images.mean(axis=(1, 2, 3), dtype=np.float32) / 128

    def loss(self, model, batch):
        self.steps_left -= torch.is_grad_enabled()
        if self.steps_left < 0:
            raise KeyboardInterrupt
        images, brightness = batch
        return nn.functional.mse_loss(model(images).mean(1), brightness)


def test_an_image_network_resumes_to_exactly_the_same_weights(tmp_path, monkeypatch):
    """Its kernels are not laid out as the file's are, and it draws random numbers."""
    monkeypatch.setattr(torch.backends.cudnn, "deterministic", True)

    def run(folder, steps_left=6):
        torch.manual_seed(0)
        model = Encoder(EncoderSize((16, 16), 0, 8, 64))
        train(model, Brightness(steps_left), Schedule(6, 0.1), tmp_path / folder, save_every_s=0)
        return model.state_dict()

    with pytest.raises(KeyboardInterrupt):
        run("broken", steps_left=3)
    torch.testing.assert_close(run("broken"), run("straight"), rtol=0, atol=0)
