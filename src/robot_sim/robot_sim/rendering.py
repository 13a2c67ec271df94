"""Off-screen cameras on a MuJoCo model."""

import mujoco
import numpy as np

from robot_core.camera import Camera
from robot_core.poses import Array

CAMERA_NAME = "eye"


class Eye:
    """Renders from any pose. The model needs a camera called CAMERA_NAME in its world body."""

    def __init__(self, model: mujoco.MjModel, width: int, height: int) -> None:
        model.vis.global_.offwidth = max(width, model.vis.global_.offwidth)
        model.vis.global_.offheight = max(height, model.vis.global_.offheight)
        self._model = model
        self._renderer = mujoco.Renderer(model, height, width, max_geom=500)

    def aim(self, data: mujoco.MjData, camera: Camera, world_from_camera: Array) -> None:
        """Take in the state of the world, as seen from an optical frame."""
        lens = self._model.camera(CAMERA_NAME)
        lens.pos = world_from_camera[:3, 3]
        # OpenGL cameras look along -z, with y up.
        mujoco.mju_mat2Quat(lens.quat, (world_from_camera[:3, :3] * [1.0, -1, -1]).ravel())
        lens.fovy = np.degrees(2 * np.arctan(camera.height / 2 / camera.fy))
        mujoco.mj_camlight(self._model, data)
        self._renderer.update_scene(data, CAMERA_NAME)

    def color(self) -> Array:
        self._renderer.disable_depth_rendering()
        return np.asarray(self._renderer.render())

    def depth(self) -> Array:
        self._renderer.enable_depth_rendering()
        return np.asarray(self._renderer.render())

    def bodies(self) -> Array:
        """The id of the body at each pixel, and the world's where there is none."""
        self._renderer.enable_segmentation_rendering()
        geoms = self._renderer.render()[..., 0]
        self._renderer.disable_segmentation_rendering()
        return np.where(geoms < 0, 0, self._model.geom_bodyid[geoms])

    def close(self) -> None:
        self._renderer.close()
