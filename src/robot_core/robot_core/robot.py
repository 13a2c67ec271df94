"""Arm profiles: names, limits, and where the model is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Robot:
    """Position and speed limits come from the URDF, unless `joint_limits` replaces them."""

    prefix: str
    urdf: str  # Absolute, or below roboplan's folder of models.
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
    def pedestal_links(self) -> list[str]:
        """Those that never leave the table."""
        return [self.base_frame, f"{self.prefix}_link1"]

    @property
    def wrist_link(self) -> str:
        return f"{self.prefix}_link{len(self.home)}"

    @property
    def group(self) -> str:
        return f"{self.prefix}_arm"

    @property
    def controller(self) -> str:
        return f"{self.prefix}_arm_controller"

    @property
    def command_topic(self) -> str:
        return f"/{self.controller}/joint_trajectory"
