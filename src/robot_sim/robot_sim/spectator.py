"""Watching the simulation: a window, and an MP4 file."""

from pathlib import Path

import numpy as np

from robot_core.camera import Camera
from robot_core.poses import look_at
from robot_core.video import VideoWriter
from robot_sim.rendering import Eye
from robot_sim.simulated_arm import SimulatedArm

FRAME_RATE = 25
_CAMERA = Camera.from_field_of_view(960, 540, np.radians(42))
_EYE, _FOCUS = np.array([1.55, -0.55, 0.92]), np.array([0.36, 0.1, 0.3])


class VideoRecorder:
    def __init__(self, sim: SimulatedArm, path: Path) -> None:
        self._video = VideoWriter(path, _CAMERA.width, _CAMERA.height, FRAME_RATE)
        self._sim, self._eye = sim, Eye(sim.model, _CAMERA.width, _CAMERA.height)

    def show(self) -> bool:
        self._eye.aim(self._sim.data, _CAMERA, look_at(_EYE, _FOCUS))
        self._video.write(self._eye.color())
        return True

    def close(self) -> None:
        self._video.close()
        self._eye.close()


class Window:
    def __init__(self, sim: SimulatedArm) -> None:
        import mujoco.viewer  # Loads GLFW, which a headless machine may lack.

        self._viewer = mujoco.viewer.launch_passive(
            sim.model, sim.data, show_left_ui=False, show_right_ui=False
        )
        camera, sight = self._viewer.cam, _FOCUS - _EYE
        camera.lookat[:], camera.distance = _FOCUS, np.linalg.norm(sight)
        camera.azimuth = np.degrees(np.arctan2(sight[1], sight[0]))
        camera.elevation = np.degrees(np.arcsin(sight[2] / camera.distance))

    def show(self) -> bool:
        """False once the window has been closed."""
        self._viewer.sync(state_only=True)
        return bool(self._viewer.is_running())

    def close(self) -> None:
        self._viewer.close()
