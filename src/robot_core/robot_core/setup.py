"""What a recording or a policy depends on: the arm, its cell, its cameras and its limits."""

import numpy as np
from pydantic import BaseModel, ConfigDict
from scipy.spatial.transform import Rotation

from robot_core.cell import Box, Cell, ServoLimits
from robot_core.poses import Array, invert

# A fresh calibration of cameras that have not moved stays within these.
MOVED_M, TURNED_RAD, ZOOMED = 0.01, np.radians(1.0), 0.03


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class CameraPlace(_Record):
    base_from_camera: list[list[float]]
    view: tuple[float, float]  # The image's width and height over the focal length.


class Setup(_Record):
    simulated: bool
    robot: str
    table_top: float
    workspace: Box
    speed: float
    servo: ServoLimits
    cameras: dict[str, CameraPlace]

    @classmethod
    def of(cls, cell: Cell, simulated: bool) -> "Setup":
        stereo = cell.stereo
        cameras = {
            view: CameraPlace(
                base_from_camera=posed.base_from_camera.tolist(),
                view=(posed.camera.width / posed.camera.fx, posed.camera.height / posed.camera.fy),
            )
            for view, posed in (("left", stereo.left), ("right", stereo.right))
        }
        return cls(
            simulated=simulated,
            robot=cell.robot,
            table_top=cell.table.top,
            workspace=cell.workspace,
            speed=cell.speed,
            servo=cell.servo,
            cameras=cameras,
        )

    def differences(self, other: "Setup") -> list[str]:
        """How `other` is not like this one, a clause each."""
        found = []
        if self.simulated != other.simulated:
            worlds = "real", "simulated"
            found.append(f"the cell is {worlds[other.simulated]}, not {worlds[self.simulated]}")
        if abs(self.table_top - other.table_top) > MOVED_M:
            found.append(f"the table's top is at {other.table_top:g} m, not {self.table_top:g}")
        for name in ("robot", "workspace", "speed", "servo"):
            if (mine := getattr(self, name)) != (theirs := getattr(other, name)):
                found.append(f"{name} is {theirs}, not {mine}")
        for view, place in self.cameras.items():
            there = other.cameras[view]
            change: Array = invert(np.array(place.base_from_camera)) @ there.base_from_camera
            moved, turned = (
                np.linalg.norm(change[:3, 3]),
                Rotation.from_matrix(change[:3, :3]).magnitude(),
            )
            if moved > MOVED_M or turned > TURNED_RAD:
                amount = f"{moved * 1000:.0f} mm and {np.degrees(turned):.1f} degrees"
                found.append(f"the {view} camera has moved by {amount}")
            if not np.allclose(there.view, place.view, rtol=ZOOMED):
                found.append(f"the {view} camera has another field of view")
        return found
