"""From no data to weights that plan grasps, as a user does it."""

import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gdn_grasping.examples import load_examples
from gdn_grasping.generator_training import GeneratorObjective
from gdn_grasping.networks.models import Denoiser
from gdn_grasping.networks.stored import Networks
from gdn_grasping.weights import NetworkSize, Weights
from robot_core.errors import InputError
from robot_core.training import Schedule, train
from staging import json_lines, pickplay


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grasps")
    finished = pickplay("data", "grasps", folder, "--scenes", 40, "--workers", 2, "--json")
    (counts,) = json_lines(finished)
    assert counts["scenes"] == 40
    assert 0.3 * counts["grasps"] < counts["held"] < counts["grasps"]
    return folder


def test_another_machine_makes_the_same_shard_and_finished_ones_are_kept(data, tmp_path):
    pickplay("data", "grasps", tmp_path, "--scenes", 40, "--part", "2/2", check=True)
    (shard,) = tmp_path.iterdir()
    ours, theirs = (load_examples([folder]) for folder in (tmp_path, data))
    np.testing.assert_array_equal(ours.train[-1].poses, theirs.train[-1].poses)
    written = shard.stat().st_mtime_ns
    assert "1 of 1" in pickplay("data", "grasps", tmp_path, "--scenes", 40, "--part", "2/2").stderr
    assert shard.stat().st_mtime_ns == written


def test_training_lowers_the_loss_and_writes_weights_and_curves(data, tmp_path):
    losses = []
    for steps in (1, 60):
        out = tmp_path / str(steps)
        options = ["--steps", steps, "--scorer-steps", 5, "--json"]
        (result,) = json_lines(pickplay("train", "gdn", data, "-o", out, *options))
        losses.append(result["validation_loss"]["denoiser"])
    assert losses[1] < 0.8 * losses[0]
    assert Weights.load(out / "gdn.safetensors").has_scorer
    assert (
        EventAccumulator(str(out / "denoiser")).Reload().Scalars("loss/validation")[-1].step == 60
    )


def test_a_killed_run_resumes_to_exactly_the_same_weights(data, tmp_path):
    class Killed(GeneratorObjective):
        steps_left = 4

        def loss(self, model, batch):
            self.steps_left -= torch.is_grad_enabled()
            if self.steps_left < 0:
                raise KeyboardInterrupt
            return super().loss(model, batch)

    def run(objective, folder, seed, steps=6):
        torch.manual_seed(seed)
        model = Denoiser(NetworkSize(64, 1))
        train(model, objective(examples), Schedule(steps), tmp_path / folder, save_every_s=0)
        return model.state_dict()

    examples = load_examples([data])
    straight = run(GeneratorObjective, "straight", seed=0)
    with pytest.raises(KeyboardInterrupt):
        run(Killed, "broken", seed=0)
    torch.testing.assert_close(run(Killed, "broken", seed=1), straight, rtol=0, atol=0)
    with pytest.raises(InputError, match="other steps"):
        run(GeneratorObjective, "broken", seed=0, steps=9)


def test_two_processes_fine_tune_the_shipped_weights_through_torchrun(data, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    torchrun += ["--master-addr", "127.0.0.1", "--master-port", str(port), "-m", "robot_bringup"]
    options = ["gdn", str(data), "--from", "shipped", "--steps", "4", "--scorer-steps", "0"]
    command = [*torchrun, "train", *options, "-o", str(tmp_path / "two"), "--json"]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert len(json_lines(finished)) == 1, finished.stderr
    pickplay("train", *options, "-o", tmp_path / "one", check=True)

    shipped = Networks.of(Weights.load())
    one, two = (
        Networks.of(Weights.load(tmp_path / name / "gdn.safetensors")) for name in ("one", "two")
    )
    alone, shared, before = (w.denoiser.view_layer.weight for w in (one, two, shipped))
    assert 0 < (shared - before).abs().max() < 0.01
    assert not torch.equal(shared, alone)  # The second process's batches counted.
    torch.testing.assert_close(two.scorer.state_dict(), shipped.scorer.state_dict())


def test_acronym_imports_as_trainable_data(outside_data, tmp_path):
    finished = pickplay("data", "acronym", outside_data / "acronym", tmp_path, "--json")
    (counts,) = json_lines(finished)
    assert counts["scenes"] == 4
    assert counts["held"] > 100
    batch = GeneratorObjective(load_examples([tmp_path])).batch(np.random.default_rng(0), False)
    assert all(np.isfinite(array).all() for array in batch)
