"""Points that are joined to one another."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from robot_core.poses import Array


def linked_groups(count: int, one_end: Array, other_end: Array) -> Array:
    """A group number for each of so many points, given the links between them."""
    graph = coo_array((np.ones(len(one_end), bool), (one_end, other_end)), (count, count))
    return np.asarray(connected_components(graph, directed=False)[1])
