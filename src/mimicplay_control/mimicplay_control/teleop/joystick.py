"""A gamepad or a SpaceMouse, which moves the arm only while its dead-man button is held."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mimicplay_control.teleop.device import MAX_INPUT_AGE_S, Steering
from robot_core.errors import InputError
from robot_core.poses import Array

_DEAD_ZONE = 0.1
_TURN_SHARE = 0.4


@dataclass(frozen=True)
class Layout:
    topic: str
    axes: tuple[int | None, ...]  # For x, y, z, then turns about them.
    dead_man: int
    grip: int


LAYOUTS = {
    # As joy_node numbers an Xbox or PlayStation pad: both sticks, and the two shoulder buttons.
    "gamepad": Layout("/joy", (1, 0, 4, None, None, 3), 4, 5),
    "spacemouse": Layout("/spacenav/joy", (0, 1, 2, 3, 4, 5), 0, 1),
}


class Joystick:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._latest: tuple[float, Sequence[float], Sequence[int]] | None = None
        self._presses = self._presses_read = 0
        self._centred = False

    def receive(self, now: float, axes: Sequence[float], buttons: Sequence[int]) -> None:
        grip = slice(self._layout.grip, self._layout.grip + 1)
        if self._latest and any(buttons[grip]) and not any(self._latest[2][grip]):
            self._presses += 1
        self._latest = now, axes, buttons

    def read(self, now: float, base_from_tcp: Array) -> Steering | None:
        presses = self._presses
        pressed, self._presses_read = presses > self._presses_read, presses
        if self._latest is None or not abs(now - self._latest[0]) < MAX_INPUT_AGE_S:
            return None
        layout, (_, axes, buttons) = self._layout, self._latest
        if len(axes) <= max(a or 0 for a in layout.axes) or len(buttons) <= max(
            layout.dead_man, layout.grip
        ):
            raise InputError(
                f"{layout.topic} has {len(axes)} axes and {len(buttons)} buttons, too few for this "
                "kind of device"
            )
        tilts = np.array([0.0 if axis is None else axes[axis] for axis in layout.axes])
        # On some pads that axis is a trigger, which rests at 1 and would drive the arm unasked.
        self._centred |= bool(abs(tilts).max() < _DEAD_ZONE)
        if not (buttons[layout.dead_man] and self._centred and np.isfinite(tilts).all()):
            return None
        # Squared, so that a small tilt is fine control.
        move = (
            np.sign(tilts) * ((abs(tilts).clip(_DEAD_ZONE, 1) - _DEAD_ZONE) / (1 - _DEAD_ZONE)) ** 2
        )
        return Steering(move * np.repeat([1, _TURN_SHARE], 3), toggles_grip=pressed)
