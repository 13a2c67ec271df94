"""Random everyday shapes. Each is built standing as it would on a table, with z up."""

import itertools
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from robot_core.poses import Array
from robot_sim.shape import Shape

type Profile = list[tuple[float, float]]  # (radius, height) from the bottom up.


def _box(x: float, y: float, z: float, at: tuple[float, float, float] = (0, 0, 0)) -> Array:
    """A box whose underside is centred on `at`."""
    return np.add(list(itertools.product((-x / 2, x / 2), (-y / 2, y / 2), (0, z))), at)


def _rings(profile: Profile, angles: Array) -> Array:
    return np.array([[r * np.cos(a), r * np.sin(a), z] for r, z in profile for a in angles])


def _solid(profile: Profile, sides: int = 20) -> Array:
    return _rings(profile, np.linspace(0, 2 * np.pi, sides, endpoint=False))


def _wall(profile: Profile, thickness: float, staves: int = 14) -> list[Array]:
    edges = np.linspace(0, 2 * np.pi, staves + 1)
    return [
        _rings([low, high, (low[0] - thickness, low[1]), (high[0] - thickness, high[1])], angles)
        for low, high in itertools.pairwise(profile)
        for angles in np.column_stack([edges[:-1], edges[1:]])
    ]


def _vessel(profile: Profile, thickness: float) -> list[Array]:
    foot = profile[0][0]
    return [_solid([(foot, 0), (foot, 0.005)], 14), *_wall(profile, thickness)]


def _rod(start: Array, end: Array, radius: float, flatness: float = 1.0) -> Array:
    section = _solid([(radius, 0)], 8) * [1, flatness, 1]
    turn = Rotation.align_vectors([end - start], [[0, 0, 1]])[0]
    return np.vstack([turn.apply(section) + start, turn.apply(section) + end])


def _ellipsoid(radii: Array) -> Array:
    latitudes = np.linspace(-1.35, 1.35, 7)
    return np.asarray(_solid([(np.cos(a), np.sin(a)) for a in latitudes], 12) * radii)


def _book(rng: Generator) -> list[Array]:
    return [_box(rng.uniform(0.10, 0.16), rng.uniform(0.022, 0.05), rng.uniform(0.14, 0.22))]


def _bottle(rng: Generator) -> list[Array]:
    radius, neck = rng.uniform(0.024, 0.036), rng.uniform(0.011, 0.017)
    height = rng.uniform(0.14, 0.25)
    shoulder = height * rng.uniform(0.5, 0.72)
    throat = shoulder + (height - shoulder) * rng.uniform(0.4, 0.75)
    return [
        _solid([(radius, 0), (radius, shoulder), (neck, throat)]),
        _solid([(neck, throat), (neck, height)], 12),
    ]


def _bowl(rng: Generator) -> list[Array]:
    radius, height = rng.uniform(0.055, 0.09), rng.uniform(0.04, 0.075)
    foot, belly = radius * rng.uniform(0.4, 0.6), radius * rng.uniform(0.78, 0.92)
    return _vessel([(foot, 0), (belly, 0.45 * height), (radius, height)], rng.uniform(0.004, 0.007))


def _cup(rng: Generator) -> list[Array]:
    radius = rng.uniform(0.03, 0.046)
    profile = [(radius * rng.uniform(0.65, 0.95), 0), (radius, rng.uniform(0.06, 0.125))]
    return _vessel(profile, rng.uniform(0.003, 0.005))


def _hammer(rng: Generator) -> list[Array]:
    length, grip = rng.uniform(0.2, 0.3), rng.uniform(0.011, 0.016)
    head, span = rng.uniform(0.022, 0.032), rng.uniform(0.08, 0.12)
    handle = _rod(np.array([0, 0, head / 2]), np.array([length, 0, head / 2]), grip)
    return [handle, _box(head, span, head, (length, rng.uniform(-0.01, 0.01), 0))]


def _milk_carton(rng: Generator) -> list[Array]:
    x, y, height = rng.uniform(0.05, 0.09), rng.uniform(0.048, 0.07), rng.uniform(0.11, 0.19)
    gable = rng.uniform(0.015, 0.035)
    ridge = _box(x, 0.004, 0.012, (0, 0, height + gable))
    return [np.vstack([_box(x, y, height), ridge[::2]]), ridge]


def _mug(rng: Generator) -> list[Array]:
    radius, height = rng.uniform(0.035, 0.048), rng.uniform(0.07, 0.11)
    arc = np.linspace(-np.pi / 2, np.pi / 2, 5)
    reach = radius - 0.003 + rng.uniform(0.024, 0.036) * np.cos(arc)
    path = np.column_stack([reach, 0 * arc, height * (0.52 + 0.3 * np.sin(arc))])
    handle = [_rod(start, end, 0.0055) for start, end in itertools.pairwise(path)]
    profile = [(radius * rng.uniform(0.9, 1.0), 0), (radius, height)]
    return [*_vessel(profile, rng.uniform(0.004, 0.006)), *handle]


def _cube(rng: Generator) -> list[Array]:
    side = rng.uniform(0.025, 0.065)
    return [_box(side, side, side)]


def _shampoo(rng: Generator) -> list[Array]:
    radius, height = rng.uniform(0.03, 0.045), rng.uniform(0.12, 0.19)
    top, cap = radius * rng.uniform(0.5, 0.9), rng.uniform(0.012, 0.018)
    body = _solid([(0.9 * radius, 0), (radius, height * rng.uniform(0.3, 0.7)), (top, height)])
    lid = _solid([(cap, height), (cap, height + rng.uniform(0.015, 0.035))], 12)
    return [body * [1, rng.uniform(0.52, 0.72), 1], lid]


def _can(rng: Generator) -> list[Array]:
    radius = rng.uniform(0.025, 0.035)
    return [_solid([(radius, 0), (radius, rng.uniform(0.05, 0.15))], 24)]


def _block(rng: Generator) -> list[Array]:
    return [_box(rng.uniform(0.012, 0.075), rng.uniform(0.02, 0.17), rng.uniform(0.02, 0.24))]


def _bulk(rng: Generator) -> list[Array]:
    """About as wide as the hand opens, so that millimetres and the hidden side decide."""
    across, luck = rng.uniform(0.06, 0.095), rng.random()
    if luck < 0.35:
        return [_box(across, rng.uniform(0.06, 0.2), rng.uniform(0.03, 0.22))]
    if luck < 0.7:
        top = across / 2 * rng.uniform(0.7, 1.1)
        return [_solid([(across / 2, 0), (top, rng.uniform(0.03, 0.2))], 24)]
    return [_ellipsoid(np.array([rng.uniform(0.04, 0.13), across / 2, rng.uniform(0.02, 0.05)]))]


def _ball(rng: Generator) -> list[Array]:
    return [_ellipsoid(rng.uniform(0.012, 0.037) * np.array([1, 1, rng.uniform(0.8, 1.6)]))]


def _ring(rng: Generator) -> list[Array]:
    radius = rng.uniform(0.025, 0.065)
    return _wall([(radius, 0), (radius, rng.uniform(0.015, 0.055))], rng.uniform(0.004, 0.018))


def _tool(rng: Generator) -> list[Array]:
    """Flat, bent bars that share a joint: pliers, brushes, pens and the like."""
    parts, radius = [], rng.uniform(0.005, 0.016)
    for _ in range(rng.integers(1, 5)):
        heading, start = rng.uniform(0, 2 * np.pi), np.zeros(3)
        for _ in range(rng.integers(1, 4)):
            end = start + rng.uniform(0.025, 0.07) * np.array([np.cos(heading), np.sin(heading), 0])
            parts.append(_rod(start, end, radius * rng.uniform(0.7, 1.3), rng.uniform(0.6, 1.4)))
            heading, start = heading + rng.normal(0, 0.45), end
    return parts


def _toy(rng: Generator) -> list[Array]:
    """A body with limbs and lumps: figures, vehicles, appliances and the like."""
    radii = rng.uniform([0.025, 0.014, 0.014], [0.09, 0.04, 0.04])
    body = _ellipsoid(radii) if rng.random() < 0.6 else _box(*(1.7 * radii)) - [0, 0, radii[2]]
    parts = [body]
    for _ in range(rng.integers(1, 7)):
        root = rng.uniform(-0.7, 0.7, 3) * radii
        tip = root + Rotation.random(rng=rng).apply([rng.uniform(0.025, 0.09), 0, 0])
        parts.append(_rod(root, tip, rng.uniform(0.004, 0.02)))
        if rng.random() < 0.3:
            parts.append(_ellipsoid(rng.uniform(0.01, 0.03, 3)) + tip)
    return parts


_BUILDERS: dict[str, Callable[[Generator], list[Array]]] = {
    "book": _book,
    "bottle": _bottle,
    "bowl": _bowl,
    "cup": _cup,
    "hammer": _hammer,
    "milk_carton": _milk_carton,
    "mug": _mug,
    "cube": _cube,
    "shampoo": _shampoo,
    "can": _can,
    "block": _block,
    "bulk": _bulk,
    "ball": _ball,
    "ring": _ring,
    "tool": _tool,
    "toy": _toy,
}
PAPER_CATEGORIES = tuple(_BUILDERS)[:10]
# Only for training, where they widen what the models have seen.
EXTRA_CATEGORIES = tuple(_BUILDERS)[10:]


def make_shape(category: str, rng: Generator) -> Shape:
    return Shape.from_parts(category, _BUILDERS[category](rng))
