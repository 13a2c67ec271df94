import numpy as np
from hypothesis import given

from robot_motion.octomap import octomap_bytes
from staging import seeds


def leaves(nodes, corner, side):
    node = next(nodes)
    for child in range(8):
        place = corner + side // 2 * np.array([child & 1, child >> 1 & 1, child >> 2])
        kind = node >> 2 * child & 3
        if kind == 0b11:
            yield from leaves(nodes, place, side // 2)
        elif kind:
            assert (kind, side) == (0b10, 2)
            yield tuple(place)


@given(seeds)
def test_a_depth_first_reader_finds_exactly_the_voxels(seed):
    rng = np.random.default_rng(seed)
    cells = rng.integers(-(reach := rng.integers(1, 200)), reach, (rng.integers(1, 30), 3))
    nodes = iter(np.frombuffer(octomap_bytes((cells + 0.5) * 0.006, 0.006), "<u2").tolist())
    assert sorted(leaves(nodes, np.full(3, -32768), 65536)) == sorted(set(map(tuple, cells)))
    assert not list(nodes)
