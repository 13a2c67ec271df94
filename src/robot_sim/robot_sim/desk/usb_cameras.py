"""The left, right and wrist cameras: 30 Hz, unsynchronised, late, and dropping frames."""

from collections import deque

import mujoco
import numpy as np

from robot_core.camera import Camera
from robot_core.errors import InputError
from robot_core.poses import Array, look_at
from robot_sim import world
from robot_sim.desk.simulated_desk import SimulatedDesk, Snapshot
from robot_sim.rendering import Eye

RATE_HZ = 30.0
DELAY_S = (0.05, 0.12)
DROPPED_SHARE = 0.01
WRIST = Camera.from_field_of_view(320, 240, np.radians(80))
_JITTER_S = 0.005


class _Shutter:
    def __init__(self, now: float, rng: np.random.Generator) -> None:
        self._rng = rng
        self._period = rng.uniform(0.999, 1.001) / RATE_HZ
        self._due = now + rng.uniform(0, self._period)
        self._delay = rng.uniform(*DELAY_S)
        self._on_the_way: deque[tuple[float, Snapshot]] = deque()

    def poll(self, desk: SimulatedDesk) -> Snapshot | None:
        now = desk.time
        if now >= self._due:
            self._due += self._period
            if self._rng.random() > DROPPED_SHARE:
                delay = np.clip(self._rng.normal(self._delay, _JITTER_S), *DELAY_S)
                self._on_the_way.append((now + delay, desk.snapshot()))
        if self._on_the_way and self._on_the_way[0][0] <= now:
            return self._on_the_way.popleft()[1]
        return None


class UsbCameras:
    """Frames are drawn only when they are asked for, as drawing costs more than the physics."""

    def __init__(self, desk: SimulatedDesk, rng: np.random.Generator) -> None:
        self._desk, stereo = desk, desk.cell.stereo
        self.lenses = {"left": stereo.left.camera, "right": stereo.right.camera}
        self._poses = {"left": stereo.left.base_from_camera, "right": stereo.right.base_from_camera}
        if wrist := desk.cell.cameras.wrist:
            self.lenses["wrist"], self._poses["wrist"] = (
                WRIST,
                look_at(wrist.position, wrist.looks_at),
            )
        for view, lens in self.lenses.items():
            ideal = [lens.fy, (lens.width - 1) / 2, (lens.height - 1) / 2]
            if any(lens.distortion) or not np.allclose(
                [lens.fx, lens.cx, lens.cy], ideal, atol=0.6
            ):
                raise InputError(f"the simulator needs a centred pinhole as the {view} camera")
        self._shutters = {view: _Shutter(desk.time, rng) for view in self.lenses}
        self._scratch = mujoco.MjData(desk.model)
        self._eyes: dict[tuple[int, int], Eye] = {}

    def poll(self) -> dict[str, Snapshot]:
        """Call after each tick, for the frames that have just arrived."""
        polled = {view: shutter.poll(self._desk) for view, shutter in self._shutters.items()}
        return {view: snapshot for view, snapshot in polled.items() if snapshot}

    def draw(self, view: str, moment: Snapshot, size: tuple[int, int] | None = None) -> Array:
        """RGB at the camera's own resolution, or at a width and height of the same shape."""
        model, data, lens = self._desk.model, self._scratch, self.lenses[view]
        size = size or (lens.width, lens.height)
        if size not in self._eyes:
            self._eyes[size] = Eye(model, *size)
        data.qpos, data.mocap_pos, data.mocap_quat = (
            moment.qpos,
            moment.mocap_pos,
            moment.mocap_quat,
        )
        mujoco.mj_kinematics(model, data)
        self._desk.show_lamp(moment.lamp_on)
        pose = self._poses[view]
        if view == "wrist":
            pose = world.body_pose(data, self._desk.cell.arm.tcp_frame) @ pose
        self._eyes[size].aim(data, lens, pose)
        return self._eyes[size].color()

    def close(self) -> None:
        for eye in self._eyes.values():
            eye.close()
