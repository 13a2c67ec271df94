"""What the view draws: the cell, the arm, and what the nodes see and plan."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any
from xml.etree import ElementTree

import numpy as np
import trimesh
import viser
from matplotlib import colormaps
from scipy.spatial.transform import Rotation

from robot_core.cell import Cell
from robot_core.hand import outline
from robot_core.motion import JointSample
from robot_core.poses import Array, make_pose
from robot_core.robot_model import RobotModel, configuration, robot_urdf
from robot_core.scene import OBSTACLE, SHOWN_GRASPS, Grasp

_TRACK_POINTS = 150
_TREMOR = 1e-3  # In radians and metres. Drawing it would keep a browser busy while the arm rests.
_GREY, _WOOD, _BLUE, _ORANGE = (150, 150, 150), (214, 196, 166), (30, 110, 235), (240, 130, 20)


class CellScene:
    def __init__(
        self, scene: viser.SceneApi, cell: Cell, on_click: Callable[[Array], None]
    ) -> None:
        """`on_click` gets a point on the object."""
        self._scene, self._on_click, self._robot = scene, on_click, RobotModel(cell).new_scene()
        scene.configure_default_lights(cast_shadow=False)  # Shadows hide the cloud, and are slow.
        scene.configure_environment_map(None)  # Without a GPU, it doubles the time to draw.
        scene.add_light_ambient("/light", intensity=1.0)
        self._objects: list[Any] = []
        self._track: deque[Array] = deque(maxlen=_TRACK_POINTS)
        for number, box in enumerate([cell.table, *cell.box_panels]):
            scene.add_box(
                f"/cell/{number}", _GREY if number else _WOOD, box.size, **_placed(box.pose)
            )
        self._links = {
            name: scene.add_mesh_simple(
                f"/arm/{name}", mesh.vertices, mesh.faces, color=(235, 235, 235)
            )
            for name, mesh in _link_meshes(cell).items()
        }
        self._shown_joints = np.array(np.inf)
        self.show_arm(JointSample(0.0, np.array(cell.arm.home), np.zeros(0), 0.08))

    def show_arm(self, sample: JointSample) -> None:
        joints = configuration(sample.positions, sample.opening)
        if np.allclose(joints, self._shown_joints, rtol=0, atol=_TREMOR):
            return
        self._shown_joints = joints
        for name, link in self._links.items():
            placed = _placed(self._robot.forwardKinematics(joints, name))
            link.wxyz, link.position = placed["wxyz"], placed["position"]

    def show_cloud(self, points: Array, labels: Array) -> None:
        colors = colormaps["Dark2"]((labels - 1) % 7, bytes=True)[:, :3]
        colors[labels == OBSTACLE] = _GREY
        self._scene.add_point_cloud("/cloud", points, colors, point_size=0.004)
        while self._objects:
            self._objects.pop().remove()
        for label in np.setdiff1d(labels, [OBSTACLE]):
            self._add_object(int(label), points[labels == label], colors[labels == label][0])

    def show_grasps(self, grasps: Sequence[Grasp]) -> None:
        shown = grasps[:SHOWN_GRASPS]
        lines = np.reshape([outline(grasp.pose, grasp.width) for grasp in shown], (-1, 2, 3))
        colors = colormaps["RdYlGn"](np.array([grasp.score for grasp in shown]), bytes=True)[:, :3]
        per_end = np.repeat(colors, 2 * len(lines) // max(len(shown), 1), axis=0)
        self._scene.add_line_segments("/grasps", lines, per_end.reshape(-1, 2, 3), thickness=0.002)

    def show_path(self, points: Array) -> None:
        self._polyline("/path", points, _BLUE)

    def extend_track(self, palm: Array) -> None:
        self._track.append(palm)
        self._polyline("/hand", np.array(self._track), _ORANGE)

    def _add_object(self, label: int, points: Array, color: Array) -> None:
        """Points are too small to click, so each object has a faint box."""
        low, high = points.min(axis=0) - 0.004, points.max(axis=0) + 0.004
        middle = (low + high) / 2
        box = self._scene.add_box(
            f"/objects/{label}", color, high - low, opacity=0.15, position=middle
        )
        anchor = points[np.linalg.norm(points - middle, axis=1).argmin()]
        box.on_click(lambda _: self._on_click(anchor))
        self._objects.append(box)

    def _polyline(self, name: str, points: Array, color: tuple[int, int, int]) -> None:
        lines = np.stack([points[:-1], points[1:]], axis=1)
        self._scene.add_line_segments(name, lines, color, thickness=0.004)


def _placed(pose: Array) -> dict[str, Any]:
    turn = Rotation.from_matrix(pose[:3, :3]).as_quat(scalar_first=True)
    return {"wxyz": turn, "position": pose[:3, 3]}


def _link_meshes(cell: Cell) -> dict[str, Any]:
    """The shapes that the planner keeps clear."""
    links = ElementTree.fromstring(robot_urdf(cell)).iter("link")
    shapes = {link.attrib["name"]: list(map(_shape, link.iter("collision"))) for link in links}
    return {name: trimesh.util.concatenate(parts) for name, parts in shapes.items() if parts}


def _shape(collision: ElementTree.Element) -> trimesh.Trimesh:
    def numbers(path: str, name: str) -> Array:
        found = collision.find(path)
        return np.array(("0 0 0" if found is None else found.get(name, "0 0 0")).split(), float)

    if (file := collision.find("geometry/mesh")) is not None:
        mesh = trimesh.load_mesh(file.attrib["filename"])
    else:
        mesh = trimesh.creation.box(numbers("geometry/box", "size"))
    turn = Rotation.from_euler("xyz", numbers("origin", "rpy")).as_matrix()
    return mesh.apply_transform(make_pose(turn, numbers("origin", "xyz")))
