"""A chessboard on the hand, for trying the hand-eye calibration."""

import itertools

import mujoco

from robot_core.robot import Robot

CORNERS, SQUARE_M = (7, 4), 0.025
_BOX = mujoco.mjtGeom.mjGEOM_BOX


def mount_board(spec: mujoco.MjSpec, arm: Robot) -> None:
    """Upright beside the fingers, facing the way that the hand's x axis points."""
    plate = spec.body(arm.tcp_frame).add_body(pos=[0.06, 0, 0], quat=[1, 0, 1, 0])
    plate.explicitinertial, plate.mass, plate.inertia = True, 1e-3, [1e-6] * 3
    ghost = {"type": _BOX, "contype": 0, "conaffinity": 0}
    across, down = (count + 1 for count in CORNERS)
    half = SQUARE_M / 2
    size = [(down + 2) * half, (across + 2) * half, 0.001]
    plate.add_geom(pos=[0, 0, -0.0012], size=size, rgba=[1, 1, 1, 1], **ghost)
    for row, column in itertools.product(range(down), range(across)):
        if (row + column) % 2 == 0:
            centre = [(2 * row + 1 - down) * half, (2 * column + 1 - across) * half, -0.0002]
            plate.add_geom(pos=centre, size=[half, half, 0.0002], rgba=[0, 0, 0, 1], **ghost)
