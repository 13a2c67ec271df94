"""Arm profiles: names, limits, and where the model is."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Robot:
    """Position and speed limits come from the URDF."""

    prefix: str
    urdf: str  # Below roboplan's folder of models.
    srdf: str
    home: tuple[float, ...]
    max_acceleration: tuple[float, ...]  # What the arm accepts, in rad/s^2.
    planning_acceleration: tuple[float, ...]  # The rest is kept in reserve for braking.
    reach_m: float  # From the base, with the hand and whatever it holds.

    @property
    def joints(self) -> list[str]:
        return [f"{self.prefix}_joint{n}" for n in range(1, len(self.home) + 1)]

    @property
    def finger_joints(self) -> list[str]:
        return [f"{self.prefix}_finger_joint{n}" for n in (1, 2)]

    @property
    def base_frame(self) -> str:
        return f"{self.prefix}_link0"

    @property
    def tcp_frame(self) -> str:
        return f"{self.prefix}_hand_tcp"

    @property
    def hand_links(self) -> list[str]:
        return [f"{self.prefix}_{part}" for part in ("hand", "leftfinger", "rightfinger")]

    @property
    def group(self) -> str:
        return f"{self.prefix}_arm"

    @property
    def controller(self) -> str:
        return f"/{self.prefix}_arm_controller"


FR3 = Robot(
    prefix="fr3",
    urdf="franka_robot_model/fr3.urdf",
    srdf="franka_robot_model/fr3.srdf",
    home=(0, -math.pi / 4, 0, -3 * math.pi / 4, 0, math.pi / 2, math.pi / 4),
    max_acceleration=(10.0,) * 7,
    planning_acceleration=(3.75, 1.875, 2.5, 3.125, 3.75, 5.0, 5.0),
    reach_m=1.45,
)
ROBOTS = {"fr3": FR3}
