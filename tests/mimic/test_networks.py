import numpy as np
import pytest
import torch
from hypothesis import given
from torch import distributions

from mimicplay_control.images import cropped
from mimicplay_control.networks.encoders import Encoder
from mimicplay_control.networks.mixture import MixtureHead
from mimicplay_control.networks.planner import LatentPlanner
from mimicplay_control.networks.policy import Policy
from mimicplay_control.planner_training import feature_divergence
from mimicplay_control.sizes import PRESETS, PlannerSize, PolicySize
from staging import seeds


@given(seeds)
def test_the_mixtures_likelihood_is_that_of_torchs_own(seed):
    torch.manual_seed(seed)
    mixture, values = MixtureHead(8, 5, 3, 0.05)(3 * torch.randn(4, 8)), torch.randn(4, 3)
    reference = distributions.MixtureSameFamily(
        distributions.Categorical(logits=mixture.log_weights),
        distributions.Independent(distributions.Normal(mixture.means, mixture.scales), 1),
    )
    assert torch.allclose(mixture.log_likelihood(values), reference.log_prob(values), rtol=1e-4)


@given(seeds)
def test_a_switch_only_shares_the_likelihood_out(seed):
    torch.manual_seed(seed)
    mixture, values = MixtureHead(8, 5, 2, 0.5, switches=1)(torch.randn(4, 8)), torch.randn(4, 2)
    both = [mixture.log_likelihood(values, torch.full((4, 1), on)) for on in (0.0, 1.0)]
    assert torch.allclose(torch.logaddexp(*both), mixture.log_likelihood(values), atol=1e-4)


def test_a_mixture_takes_one_of_two_ways_where_regression_goes_between():
    torch.manual_seed(0)
    chosen = {}
    for modes in (1, 5):
        head, ways = MixtureHead(1, modes, 1, 0.05), torch.tensor([[-1.0], [1.0]])
        optimiser = torch.optim.Adam(head.parameters(), 0.03)
        for _ in range(300):
            optimiser.zero_grad()
            (-head(torch.ones(2, 1)).log_likelihood(ways).mean()).backward()
            optimiser.step()
        chosen[modes] = abs(head(torch.ones(1, 1)).likeliest().item())
    assert chosen == pytest.approx({1: 0, 5: 1}, abs=0.05)


@given(seeds)
def test_the_divergence_is_zero_for_equal_features_and_grows_with_a_shift(seed):
    torch.manual_seed(seed)
    features = torch.randn(30, 6)
    divergences = [feature_divergence(features + shift, features).item() for shift in (0, 1, 2)]
    assert divergences == pytest.approx([0, divergences[1], 4 * divergences[1]], abs=1e-3)
    assert divergences[1] > 0.2


@given(seeds)
def test_the_policy_never_looks_at_a_later_token(seed):
    torch.manual_seed(seed)
    policy, tokens = Policy(PolicySize(wrist=None), 16).eval(), torch.randn(2, 3, 128)
    changed = torch.cat([tokens[:, :2], torch.randn(2, 1, 128)], 1)
    with torch.no_grad():
        before, after = policy(tokens).means, policy(changed).means
    assert torch.allclose(before[:, :2], after[:, :2], atol=1e-5)
    assert not torch.allclose(before[:, 2], after[:, 2], atol=1e-3)


@given(seeds)
def test_a_crop_is_a_window_of_its_image(seed):
    rng, size = np.random.default_rng(seed), PolicySize().wrist
    images = rng.integers(0, 255, (3, *size.image[::-1], 3), np.uint8)
    for image, crop in zip(images, cropped(images, size, rng), strict=True):
        assert any(np.array_equal(image[r : r + 48, c : c + 64], crop) for r, c in np.ndindex(5, 5))


def test_the_reference_preset_has_the_published_sizes():
    planner_size, policy_size = PRESETS["reference"]
    trunk = Encoder(planner_size.encoder).trunk[:-1]
    assert sum(p.numel() for p in trunk.parameters()) == 11_176_512  # ResNet-18 without its head.
    planner = LatentPlanner(planner_size).eval()
    seen = planner.see(torch.zeros(1, 2, 76, 76, 3, dtype=torch.uint8))
    plan = planner(seen, seen, torch.zeros(1, 3))
    assert (plan.latent.shape, plan.path.means.shape) == ((1, 400), (1, 5, 30))
    assert Policy(policy_size, 400).order.shape == (10, 400 + 128 + 128)
    assert PRESETS["small"][0] == PlannerSize()
