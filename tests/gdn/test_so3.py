import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, linalg, stats
from scipy.spatial.transform import Rotation

from gdn_grasping import so3
from staging import seeds

axes = seeds.map(lambda seed: Rotation.random(rng=seed).apply([[1.0, 0, 0]])) | st.sampled_from(
    [np.eye(3)[[i]] * sign for i in range(3) for sign in (1, -1)]
)
tiny = st.floats(-14, -2).map(lambda power: 10.0**power)
angles = st.floats(0, np.pi - 1e-6) | tiny | tiny.map(lambda gap: np.pi - max(gap, 1e-10))


@given(axes, angles)
def test_exp_is_the_matrix_exponential(axis, angle):
    expected = linalg.expm(np.cross(np.eye(3), angle * axis))
    np.testing.assert_allclose(so3.exp(angle * axis)[0], expected, atol=1e-13)


@given(axes, angles)
def test_log_recovers_the_vector_also_near_zero_and_pi(axis, angle):
    matrix = Rotation.from_rotvec(angle * axis).as_matrix()
    np.testing.assert_allclose(so3.log(matrix), angle * axis, atol=1e-12 * angle + 1e-300)


@given(axes)
def test_log_of_a_half_turn_is_one_of_its_two_vectors(axis):
    vector = so3.log((2 * axis.T @ axis - np.eye(3))[None])
    assert abs(vector @ axis.T).item() == pytest.approx(np.pi)


def character_series(angle, sigma):
    """The heat kernel by its expansion in the group's representations, times Haar measure."""
    order = np.arange(3000)[:, None]
    terms = (2 * order + 1) * np.exp(-order * (order + 1) * sigma**2 / 2)
    kernel = (terms * np.sin((order + 0.5) * angle) / np.sin(angle / 2)).sum(axis=0)
    return kernel * (1 - np.cos(angle)) / np.pi


@given(st.floats(0.02, 1.5))
def test_the_density_matches_the_character_series_and_sums_to_one(sigma):
    angle = np.linspace(1e-4, np.pi, 2001)
    density = so3.angle_density(angle, sigma)
    np.testing.assert_allclose(density[::20], character_series(angle[::20], sigma), atol=1e-7)
    assert integrate.simpson(density, x=angle) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("sigma", [0.03, 0.4, 1.0])
def test_samples_are_distributed_as_a_random_walk_of_small_turns(sigma):
    rng, count, steps = np.random.default_rng(0), 4000, 60
    walk = Rotation.identity(count)
    for _ in range(steps):
        walk = Rotation.from_rotvec(rng.normal(0, sigma / np.sqrt(steps), (count, 3))) * walk
    drawn = so3.sample_gaussian(np.full(count, sigma), rng)
    assert stats.ks_2samp(np.linalg.norm(drawn, axis=1), walk.magnitude()).pvalue > 0.01
    assert stats.ks_2samp(drawn[:, 0], walk.as_rotvec()[:, 2]).pvalue > 0.01
