import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.transform import Rotation
from torch import nn

from gdn_grasping import diffusion
from gdn_grasping.diffusion import Poses, Sampler
from staging import seeds

MODES = Poses(
    Rotation.from_rotvec([[0, 0, 1.2], [1.0, -0.6, -0.5]]).as_matrix(),
    np.array([[1.0, 0, 0.5], [-1.0, 0.5, 0]]),
)
FIRST_SHARE = 0.7


def test_the_schedule_is_a_cosine_over_100_steps():
    assert diffusion.ALPHA_BAR[[0, 50, 100]] == pytest.approx([1, 0.4938, 0], abs=1e-4)
    assert (np.diff(diffusion.ALPHA_BAR) < 0).all()
    assert len(diffusion.DDIM_STEPS) == 6


def copies(index, count):
    return Poses(*(np.repeat(part[[index]], count, axis=0) for part in MODES))


def test_noise_has_the_scale_sqrt_of_one_minus_alpha_bar():
    step, count = 20, 20_000
    noisy = diffusion.add_noise(copies(0, count), np.full(count, step), np.random.default_rng(0))
    signal = np.sqrt(diffusion.ALPHA_BAR[step])
    turns = Rotation.from_matrix(noisy.rotations) * Rotation.from_rotvec([0, 0, 1.2 * signal]).inv()
    noise = np.hstack([noisy.positions - signal * MODES.positions[0], turns.as_rotvec()])
    np.testing.assert_allclose(noise.mean(axis=0), 0, atol=0.01)
    np.testing.assert_allclose(noise.std(axis=0), np.sqrt(1 - signal**2), rtol=0.02)


@given(seeds, st.integers(1, diffusion.STEPS))
def test_the_training_target_leads_exactly_to_the_clean_pose(seed, step):
    anchors, corrections = diffusion.training_pair(
        MODES, np.full(2, step), np.random.default_rng(seed)
    )
    clean = diffusion.corrected(anchors, diffusion.SIGMA[step] * corrections)
    np.testing.assert_allclose(clean.rotations, MODES.rotations, atol=1e-9)
    np.testing.assert_allclose(clean.positions, MODES.positions, atol=1e-9)


@pytest.mark.parametrize("sampler", Sampler)
def test_with_a_perfect_denoiser_sampling_passes_through_the_forward_marginals(sampler):
    rng, count, watched, seen = np.random.default_rng(0), 2000, 26, {}
    clean = copies(1, count)

    def perfect(anchors, step):
        seen[step] = anchors
        turns = Rotation.from_matrix(anchors.rotations).inv()
        shifts = turns.apply(clean.positions - anchors.positions)
        rest = (turns * Rotation.from_matrix(clean.rotations)).as_rotvec()
        return np.hstack([shifts, rest]) / diffusion.SIGMA[step]

    diffusion.sample(perfect, count, rng, sampler)
    forward, _ = diffusion.training_pair(clean, np.full(count, watched), rng)
    for measure in (
        lambda p: p.positions[:, 0],
        lambda p: Rotation.from_matrix(p.rotations).magnitude(),
    ):
        assert stats.ks_2samp(measure(seen[watched]), measure(forward)).pvalue > 0.01


def inputs(anchors, steps):
    columns = [anchors.rotations.reshape(-1, 9), anchors.positions, diffusion.SIGMA[steps, None]]
    return torch.tensor(np.hstack([*columns, np.log(columns[-1])]), dtype=torch.float32)


@pytest.fixture(scope="module")
def two_mode_network():
    torch.manual_seed(0)
    rng, steps = np.random.default_rng(0), 3000
    layers = [
        nn.Linear(14, 96),
        nn.SiLU(),
        nn.Linear(96, 96),
        nn.SiLU(),
        nn.Linear(96, 96),
        nn.SiLU(),
    ]
    network = nn.Sequential(*layers, nn.Linear(96, 6))
    optimiser = torch.optim.Adam(network.parameters())
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, total_steps=steps)
    for _ in range(steps):
        mode, step = (rng.random(256) > FIRST_SHARE).astype(int), rng.integers(1, 101, 256)
        anchors, target = diffusion.training_pair(Poses(*(p[mode] for p in MODES)), step, rng)
        optimiser.zero_grad()
        (network(inputs(anchors, step)) - torch.tensor(target)).square().mean().backward()
        optimiser.step()
        rates.step()
    return network.requires_grad_(False)


@pytest.mark.parametrize("sampler", Sampler)
def test_a_trained_network_recovers_two_modes_and_their_shares(two_mode_network, sampler):
    def denoise(anchors, step):
        return two_mode_network(inputs(anchors, np.full(1000, step))).numpy()

    drawn = diffusion.sample(denoise, 1000, np.random.default_rng(1), sampler)
    near = [
        (np.linalg.norm(drawn.positions - position, axis=1) < 0.15)
        & (Rotation.from_matrix(drawn.rotations @ rotation.T).magnitude() < 0.15)
        for rotation, position in zip(*MODES, strict=True)
    ]
    assert (near[0] | near[1]).mean() > 0.95
    assert near[0].mean() == pytest.approx(FIRST_SHARE, abs=0.07)
