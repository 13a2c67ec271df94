"""The arm's URDF with the cell's additions, and its kinematics and shapes in roboplan."""

from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import xacro
from roboplan import core, example_models

from robot_core.cell import Cell
from robot_core.hand import TCP_OFFSET_M
from robot_core.poses import Array
from robot_core.robot import Robot


def robot_urdf(cell: Cell, as_uris: bool = False) -> str:
    """Collision shapes only, with absolute mesh paths and the hardware mounted on the hand."""
    root = ElementTree.fromstring(_model_text(cell.arm, cell.arm.urdf))
    for joint, limits in zip(cell.arm.joints, cell.arm.joint_limits, strict=False):
        [limit] = root.findall(f"joint[@name='{joint}']/limit")
        limit.attrib.update(zip(("lower", "upper", "velocity"), map(str, limits), strict=True))
    for link in root.iter("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
        for box in cell.hand_mounted if link.get("name") == cell.arm.hand_links[0] else []:
            collision = ElementTree.SubElement(link, "collision")
            centre = np.add(box.center, [0, 0, TCP_OFFSET_M])
            xyz, size = (" ".join(map(str, numbers)) for numbers in (centre, box.size))
            ElementTree.SubElement(collision, "origin", xyz=xyz, rpy=f"0 0 {box.yaw}")
            ElementTree.SubElement(ElementTree.SubElement(collision, "geometry"), "box", size=size)
    for mesh in root.iter("mesh") if as_uris else []:  # As ROS's own programs need them.
        mesh.set("filename", Path(mesh.attrib["filename"]).as_uri())
    return ElementTree.tostring(root, encoding="unicode")


def robot_srdf(cell: Cell) -> str:
    return _model_text(cell.arm, cell.arm.srdf)


@cache
def _model_text(arm: Robot, name: str) -> str:
    text: str = xacro.process_file(str(example_models.get_package_models_dir() / name)).toxml()
    text = text.replace(f'"{arm.model_prefix}_', f'"{arm.prefix}_')
    return text.replace("package://", f"{example_models.get_package_share_dir()}/")


class RobotModel:
    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self._description = core.loadUrdfSceneDescriptionFromXml(robot_urdf(cell))
        self._srdf = robot_srdf(cell)

    def __eq__(self, other: object) -> bool:
        """Models of one cell are one key in a cache."""
        return isinstance(other, RobotModel) and other.cell is self.cell

    def __hash__(self) -> int:
        return id(self.cell)

    def new_scene(self) -> core.Scene:
        """A roboplan scene that holds only the arm. Its configuration is `configuration(...)`."""
        scene = core.Scene(self.cell.arm.prefix, self._description)
        scene.importSrdf(self._srdf)
        return scene


class Kinematics:
    def __init__(self, cell: Cell) -> None:
        self.scene, self._tcp = RobotModel(cell).new_scene(), cell.arm.tcp_frame

    def tcp_pose(self, positions: Array) -> Array:
        return np.array(self.scene.forwardKinematics(configuration(positions, 0.0), self._tcp))


def configuration(positions: Array, opening_m: float) -> Array:
    """The arm's joints, then the finger that the other one mimics."""
    return np.concatenate((positions, (opening_m / 2,)))
