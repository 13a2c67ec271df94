"""An action: the step from where the hand is to the servo's target, and the grip.

Its seven numbers lie between -1 and 1, with the scales and axes of robomimic's data sets.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from robot_core.motion import ServoTarget
from robot_core.poses import Array, make_pose

SCALES = np.repeat([0.05, 0.5], 3)  # Metres, then a rotation vector in radians; base frame.
GRIP = 6


def to_action(base_from_tcp: Array, target: ServoTarget) -> Array:
    shift = target.base_from_tcp[:3, 3] - base_from_tcp[:3, 3]
    turn = Rotation.from_matrix(target.base_from_tcp[:3, :3] @ base_from_tcp[:3, :3].T).as_rotvec()
    step = (np.concatenate([shift, turn]) / SCALES).reshape(2, 3)
    step /= abs(step).max(axis=1, keepdims=True).clip(1)
    return np.append(step, 1.0 if target.grip else -1.0)


def to_target(base_from_tcp: Array, action: Array, time: float) -> ServoTarget:
    step = action[:GRIP].clip(-1, 1) * SCALES
    turn = Rotation.from_rotvec(step[3:]).as_matrix() @ base_from_tcp[:3, :3]
    return ServoTarget(
        time, make_pose(turn, base_from_tcp[:3, 3] + step[:3]), bool(action[GRIP] > 0)
    )
