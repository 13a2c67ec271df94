"""Keeps to one hand when there are several, and refuses what that hand cannot have done."""

from typing import Literal

import numpy as np

from perception.hands.matching import MAX_DISAGREEMENT, StereoHand

type Side = Literal["either", "left", "right"]

# Lengths are in hand sizes, of about 9 cm.
_STEP, _SPEED = 1.0, 15.0
_MAX_GROWTH = 1.5
_PATIENCE_S = 1.0  # After this long without the hand, one elsewhere may be it.
_LONG_PATIENCE_S = 10.0  # For one known to be another: seen beside it, or of the other side.
_SURE_OF_SIDE = 0.6  # The difference in rightness that tells two hands apart.
_UNBROKEN_S = 0.15
_MEMORY = 30  # Samples over which size and side are averaged.


class HandIdentity:
    def __init__(self, side: Side = "either") -> None:
        self.last: StereoHand | None = None
        self.seen_at = -np.inf
        self._side = side
        self._size, self._rightness, self._count = 0.0, 0.5, 0
        self._bystanders: list[StereoHand] = []
        self._bystanders_at, self._seen_together = -np.inf, False

    def choose(self, time: float, hands: list[StereoHand]) -> StereoHand | None:
        """Which of `hands` is the one being tracked, if any can be."""
        absent_s = time - self.seen_at
        if time - self._bystanders_at > _PATIENCE_S:
            self._bystanders, self._seen_together = [], False
        possible = [hand for hand in hands if self._may_be(hand, absent_s)]
        chosen = min(possible, key=self._unlikeness, default=None)
        if chosen:
            self._count = 1 if absent_s > _PATIENCE_S else min(self._count + 1, _MEMORY)
            self._size += (chosen.size - self._size) / self._count
            self._rightness += (chosen.rightness - self._rightness) / self._count
            self.last, self.seen_at = chosen, time
        # Others are remembered, or they would come within reach just by waiting.
        others = [hand for hand in hands if self._is_elsewhere(hand, time - self.seen_at)]
        if others or (chosen and absent_s > _PATIENCE_S):
            self._bystanders, self._bystanders_at = others, time
            self._seen_together = bool(others) if chosen else self._seen_together
        return chosen

    def _unlikeness(self, hand: StereoHand) -> float:
        moved = np.linalg.norm(hand.palm - self.last.palm) / self._size if self.last else 0.0
        return hand.disagreement / MAX_DISAGREEMENT + float(moved) / _STEP

    def _may_be(self, hand: StereoHand, absent_s: float) -> bool:
        # A single reading can mistake the side, so an unbroken track is not asked for it.
        if absent_s > _UNBROKEN_S and self._is_other_side(hand, absent_s):
            return False
        if absent_s > _PATIENCE_S:
            known = self._seen_together and absent_s < _LONG_PATIENCE_S
            return not (known and self._is_elsewhere(hand, absent_s))
        same_size = 1 / _MAX_GROWTH < hand.size / self._size < _MAX_GROWTH
        return same_size and not self._is_elsewhere(hand, absent_s)

    def _is_other_side(self, hand: StereoHand, absent_s: float) -> bool:
        if self._side != "either":
            return abs(hand.rightness - (self._side == "right")) > _SURE_OF_SIDE
        differs = abs(hand.rightness - self._rightness) > _SURE_OF_SIDE
        return differs and absent_s < _LONG_PATIENCE_S

    def _is_elsewhere(self, hand: StereoHand, absent_s: float) -> bool:
        if self.last is None:
            return False
        moved = np.linalg.norm(hand.palm - self.last.palm)
        nearer_to_another = any(
            np.linalg.norm(hand.palm - other.palm) < min(moved, _STEP * self._size)
            for other in self._bystanders
        )
        return nearer_to_another or bool(moved > (_STEP + _SPEED * absent_s) * self._size)
