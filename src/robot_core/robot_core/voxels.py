"""Points sorted into a grid."""

import numpy as np
from numpy.typing import ArrayLike

from robot_core.poses import Array


def occupied_cells(points: Array, cell_m: ArrayLike) -> tuple[Array, Array]:
    """The middles (M, 3) of the cells that hold points, counted in cells, and each point's cell."""
    cells = np.floor(np.divide(points, cell_m)).astype(np.int64)
    keys = cells @ [1 << 40, 1 << 20, 1]
    _, first, cell_of_point = np.unique(keys, return_index=True, return_inverse=True)
    return cells[first] + 0.5, cell_of_point
