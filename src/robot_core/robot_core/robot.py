"""Arm profiles: names, limits, and where the model is."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Robot:
    """Position and speed limits come from the URDF, unless `joint_limits` replaces them."""

    prefix: str
    urdf: str  # Below roboplan's folder of models.
    srdf: str
    home: tuple[float, ...]
    max_acceleration: tuple[float, ...]  # What the arm accepts, in rad/s^2.
    planning_acceleration: tuple[float, ...]  # The rest is kept in reserve for braking.
    reach_m: float  # From the base, with the hand and whatever it holds.
    # The gains of Franka's own trajectory controller.
    stiffness: tuple[float, ...] = (600.0, 600.0, 600.0, 600.0, 250.0, 150.0, 50.0)
    damping: tuple[float, ...] = (30.0, 30.0, 30.0, 30.0, 10.0, 10.0, 5.0)
    joint_limits: tuple[tuple[float, float, float], ...] = ()  # Lower, upper and speed.
    model_prefix: str = "fr3"  # In the URDF and SRDF.
    has_driver: bool = True  # Whether franka_ros2 can drive it.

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
        return f"{self.prefix}_arm_controller"

    @property
    def command_topic(self) -> str:
        return f"/{self.controller}/joint_trajectory"


FR3 = Robot(
    prefix="fr3",
    urdf="franka_robot_model/fr3.urdf",
    srdf="franka_robot_model/fr3.srdf",
    home=(0, -math.pi / 4, 0, -3 * math.pi / 4, 0, math.pi / 2, math.pi / 4),
    max_acceleration=(10.0,) * 7,
    planning_acceleration=(3.75, 1.875, 2.5, 3.125, 3.75, 5.0, 5.0),
    reach_m=1.45,
)
# Its kinematics are the FR3's, and it borrows the FR3's link shapes.
PANDA = replace(
    FR3,
    prefix="panda",
    max_acceleration=(15.0, 7.5, 10.0, 12.5, 15.0, 20.0, 20.0),
    joint_limits=(
        (-2.8973, 2.8973, 2.175),
        (-1.7628, 1.7628, 2.175),
        (-2.8973, 2.8973, 2.175),
        (-3.0718, -0.0698, 2.175),
        (-2.8973, 2.8973, 2.61),
        (-0.0175, 3.7525, 2.61),
        (-2.8973, 2.8973, 2.61),
    ),
    has_driver=False,
)
ROBOTS = {"fr3": FR3, "panda": PANDA}
