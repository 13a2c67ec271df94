"""The keyboard. A terminal reports no releases, so each press moves the arm for a moment."""

import os
import select
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from mimicplay_control.teleop.device import Steering
from robot_core.poses import Array

HELP = "w/s a/d r/f move along x, y and z; i/k j/l u/o turn; capitals are faster; space grips"
_PAIRS = ("ws", "ad", "rf", "lj", "ik", "uo")
_PRESS_S = 0.15  # Longer than the gap between a held key's repeats.
_PACES = {False: 0.3, True: 0.8}


class Keyboard:
    def __init__(self) -> None:
        self._move, self._until = np.zeros(6), np.zeros(6)
        self._toggles_grip = False

    def press(self, now: float, key: str) -> None:
        self._toggles_grip ^= key == " "
        for axis, pair in enumerate(_PAIRS):
            if key.lower() in pair:
                sign = 1 if key.lower() == pair[0] else -1
                self._move[axis] = sign * _PACES[key.isupper()] / (1 if axis < 3 else 2)
                self._until[axis] = now + _PRESS_S

    def read(self, now: float, base_from_tcp: Array) -> Steering | None:
        toggles, self._toggles_grip = self._toggles_grip, False
        held = (now < self._until) & (self._until <= now + _PRESS_S + 1e-6)
        return Steering(self._move * held, toggles_grip=toggles) if toggles or held.any() else None


@contextmanager
def typed_keys() -> Iterator[Callable[[], str]]:
    """Yields a function that gives what has been typed since, without waiting."""
    keys = sys.stdin.fileno()

    def read() -> str:
        typed = os.read(keys, 256) if select.select([keys], [], [], 0)[0] else b""
        # An arrow key sends an escape and a letter, which is not a press of that letter.
        return typed.partition(b"\x1b")[0].decode(errors="ignore")

    before = termios.tcgetattr(keys) if os.isatty(keys) else None
    try:
        if before:
            tty.setcbreak(keys)
        yield read
    finally:
        if before:
            termios.tcsetattr(keys, termios.TCSAFLUSH, before)
