"""The Franka Research 3."""

import math

from robot_core.robot import Robot

ARM = Robot(
    prefix="fr3",
    urdf="franka_robot_model/fr3.urdf",
    srdf="franka_robot_model/fr3.srdf",
    home=(0, -math.pi / 4, 0, -3 * math.pi / 4, 0, math.pi / 2, math.pi / 4),
    max_acceleration=(10.0,) * 7,
    planning_acceleration=(3.75, 1.875, 2.5, 3.125, 3.75, 5.0, 5.0),
    reach_m=1.45,
)
