"""From a person's devices to the action that is recorded and the target that is sent."""

from collections.abc import Sequence

import numpy as np

from mimicplay_control import actions
from mimicplay_control.hand_path import ROBOT_CLOSED_M
from mimicplay_control.perturbation import Perturbation
from mimicplay_control.teleop.device import Device
from robot_core.motion import ServoTarget
from robot_core.poses import Array


class Pilot:
    def __init__(self, devices: Sequence[Device], perturb: Perturbation | None = None) -> None:
        self._devices, self._perturb = devices, perturb
        self._grip: bool | None = None
        self._held_at: Array | None = None
        self.is_driven = False

    def steer(
        self, now: float, base_from_tcp: Array, opening_m: float
    ) -> tuple[Array, ServoTarget]:
        if self._grip is None:  # Taking over must not drop what the hand holds.
            self._grip = opening_m < ROBOT_CLOSED_M
        readings = [r for device in self._devices if (r := device.read(now, base_from_tcp))]
        for reading in readings:
            self._grip = (
                self._grip if reading.grip is None else reading.grip
            ) ^ reading.toggles_grip
        move = sum((reading.move for reading in readings), np.zeros(actions.GRIP)).clip(-1, 1)
        action, self.is_driven = np.append(move, 1.0 if self._grip else -1.0), bool(readings)
        sent = self._perturb(action, base_from_tcp[:3, 3]) if self._perturb and readings else action
        pose = actions.to_target(base_from_tcp, sent, now).base_from_tcp
        # Aiming at wherever the hand is would let it sag step by step under a load.
        self._held_at = None if move.any() else pose if self._held_at is None else self._held_at
        return action, ServoTarget(
            now, pose if self._held_at is None else self._held_at, self._grip
        )
