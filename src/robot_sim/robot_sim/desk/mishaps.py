"""What goes wrong at a desk: a bystander moves an object, or one slips out of the hand."""

import numpy as np

from robot_core.poses import Array
from robot_sim.desk import furniture
from robot_sim.desk.simulated_desk import SimulatedDesk

SHIFT_M = 0.05
# How near the hand is at an object's first move and at later ones, and when it is too late.
_NEAR_M, _AGAIN_M, _CLEAR_M = (0.07, 0.14), (0.038, 0.06), 0.032
_PAUSE_S = 0.5
_FREE_M = 0.1  # From the middle of anything else, so that the hand still fits.


class Mishaps:
    """An object is moved once for each time it is listed, as the hand nears; it slips once."""

    def __init__(
        self, desk: SimulatedDesk, moved: list[str], slipping: list[str], rng: np.random.Generator
    ) -> None:
        self._desk, self._rng = desk, rng
        self._moves = [
            (name, rng.uniform(*(_AGAIN_M if name in moved[:n] else _NEAR_M)))
            for n, name in enumerate(moved)
        ]
        self._moved_at = -np.inf
        self._slipping = {name: rng.uniform(0.03, 0.09) for name in slipping}
        self.count = 0

    def step(self) -> None:
        desk = self._desk
        for name, near_m in self._moves:
            place = desk.pose_of(name)[:3, 3]
            gap_m = np.linalg.norm(place - desk.tcp_pose[:3, 3])
            if _CLEAR_M < gap_m < near_m and desk.time > self._moved_at + _PAUSE_S:
                desk.shift(name, self._roomiest_shift(name, place[:2]))
                self._moves.remove((name, near_m))
                self._moved_at, self.count = desk.time, self.count + 1
                break
        for name, lifted_m in list(self._slipping.items()):
            if desk.pose_of(name)[2, 3] - desk.cell.table.top > lifted_m:
                desk.make_slippery(name)
                del self._slipping[name]
                self.count += 1

    def _roomiest_shift(self, name: str, place: Array) -> Array:
        """The first of some random directions that leaves room, or else the one with the most."""
        others = [self._desk.data.body(n).xpos[:2] for n in furniture.HOMES if n != name]
        angles = self._rng.uniform(0, 2 * np.pi, 12)
        shifts = SHIFT_M * np.column_stack([np.cos(angles), np.sin(angles)])
        room = np.linalg.norm((place + shifts)[:, None] - others, axis=2).min(axis=1)
        return np.asarray(shifts[np.minimum(room, _FREE_M).argmax()])
