"""The arm's URDF with the cell's additions, and its kinematics and shapes in roboplan."""

from xml.etree import ElementTree

import numpy as np
import xacro
from roboplan import core, example_models

from robot_core.cell import Cell
from robot_core.poses import Array


def robot_urdf(cell: Cell) -> str:
    """Collision shapes only, with absolute mesh paths and the hardware mounted on the hand."""
    source = example_models.get_package_models_dir() / cell.arm.urdf
    text = xacro.process_file(str(source)).toxml()
    root = ElementTree.fromstring(
        text.replace("package://", f"{example_models.get_package_share_dir()}/")
    )
    for link in root.iter("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
        for box in cell.hand_mounted if link.get("name") == cell.arm.tcp_frame else []:
            collision = ElementTree.SubElement(link, "collision")
            xyz, size = (" ".join(map(str, numbers)) for numbers in (box.center, box.size))
            ElementTree.SubElement(collision, "origin", xyz=xyz, rpy=f"0 0 {box.yaw}")
            ElementTree.SubElement(ElementTree.SubElement(collision, "geometry"), "box", size=size)
    return ElementTree.tostring(root, encoding="unicode")


def robot_scene(cell: Cell) -> core.Scene:
    """A roboplan scene that holds only the arm. Its configuration is `configuration(...)`."""
    arm = cell.arm
    scene = core.Scene(arm.prefix, core.loadUrdfSceneDescriptionFromXml(robot_urdf(cell)))
    scene.importSrdf((example_models.get_package_models_dir() / arm.srdf).read_text())
    if cell.hand_mounted:
        neighbours = [*arm.hand_links, f"{arm.prefix}_link7"]
        scene.setCollisions([(arm.tcp_frame, link) for link in neighbours], False)
    return scene


def configuration(positions: Array, opening_m: float) -> Array:
    """The arm's joints, then the finger that the other one mimics."""
    return np.append(positions, opening_m / 2)
