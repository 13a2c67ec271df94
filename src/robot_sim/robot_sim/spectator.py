"""Watching the simulation: a window, and an MP4 file."""

from pathlib import Path

import av
import numpy as np

from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.poses import look_at
from robot_sim.rendering import Eye
from robot_sim.simulated_cell import SimulatedCell

FRAME_RATE = 25
_CAMERA = Camera.from_field_of_view(960, 540, np.radians(42))
_EYE, _FOCUS = np.array([1.55, -0.55, 0.92]), np.array([0.36, 0.1, 0.3])


class VideoRecorder:
    def __init__(self, sim: SimulatedCell, path: Path) -> None:
        try:
            self._sink = path.open("wb")
        except OSError as error:
            raise InputError(f"the video cannot be written: {error}") from None
        self._sim, self._eye = sim, Eye(sim.model, _CAMERA.width, _CAMERA.height)
        self._file = av.open(self._sink, "w", format="mp4")
        self._stream = self._file.add_stream("libx264", FRAME_RATE, options={"preset": "veryfast"})
        self._stream.width, self._stream.height = _CAMERA.width, _CAMERA.height
        self._stream.pix_fmt = "yuv420p"

    def show(self) -> bool:
        self._eye.aim(self._sim.data, _CAMERA, look_at(_EYE, _FOCUS))
        self._file.mux(self._stream.encode(av.VideoFrame.from_ndarray(self._eye.color(), "rgb24")))
        return True

    def close(self) -> None:
        self._file.mux(self._stream.encode())
        self._file.close()
        self._sink.close()
        self._eye.close()


class Window:
    def __init__(self, sim: SimulatedCell) -> None:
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
