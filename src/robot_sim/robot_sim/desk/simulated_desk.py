"""The running desk: the arm, the furniture and, if there is one, a person's hand."""

from dataclasses import dataclass

import mujoco
import numpy as np

from robot_core.cell import Cell
from robot_core.poses import Array, invert, make_pose, transform
from robot_sim import cell_model, world
from robot_sim.desk import furniture
from robot_sim.desk.hand_mesh import HandMesh
from robot_sim.desk.tasks import PUT_AWAY, Judge, Subgoal
from robot_sim.simulated_arm import SimulatedArm

# The hand points down from 22 cm above the middle of the desk.
_READY = np.array([0, -0.12, -0.08, -2.33, -0.01, 2.21, 0.71])
_READY_SCATTER = np.array([0.12, 0.08, 0, 0.08, 0, 0, 0.1])
_ASIDE = np.array([2.6, 0, 0, 0, 0, 0, 0])
_OPEN_M, _CLOSED_M = 0.09, 0.015
_PRESSED_M, _RELEASED_M = 0.005, 0.002
_JUDGE_EVERY = 10  # Ticks.
_SLIPPERY_S = 0.5


@dataclass(frozen=True)
class Snapshot:
    """All that a camera needs to draw one moment later on."""

    time: float
    qpos: Array
    mocap_pos: Array
    mocap_quat: Array
    lamp_on: bool


def trial_rng(seed: int, start: int = 0) -> np.random.Generator:
    """For the layouts of demos and benchmarks, which no recording's seed can give."""
    return np.random.default_rng([0xDE5C, seed, start])


class SimulatedDesk(SimulatedArm):
    def __init__(
        self, cell: Cell, rng: np.random.Generator, person: HandMesh | None = None
    ) -> None:
        """With a person at the desk, the arm is swung aside."""
        spec = cell_model.cell_spec(cell)
        _suit_the_cameras(spec)
        furniture.furnish(spec, cell.table.top, rng)
        start = _READY + rng.uniform(-1, 1, len(_READY)) * _READY_SCATTER
        start[5] = start[1] - start[3]  # Keeps the hand upright.
        if person:
            person.add_to(spec, rng)
        super().__init__(cell, spec.compile(), cell.arm.home + _ASIDE if person else start)
        self.start_clock()
        self.lamp_on = self._pressed = False
        self._ticks, self._slippery_until = 0, 0.0
        self._drawer, self._button = self.data.joint("drawer"), self.data.joint("button")
        self._lamp_color = self.model.geom("lamp").rgba
        self._friction = self.model.geom_friction.copy()
        self._put_away: set[tuple[str, str]] = set()
        self.judge = Judge(self.subgoals_holding())

    def reset_scene(self) -> None:
        super().reset_scene()
        self.lamp_on = False
        self.judge = Judge(self.subgoals_holding())

    @property
    def drawer_travel(self) -> float:
        return float(self._drawer.qpos[0])

    def pose_of(self, name: str) -> Array:
        """Of an object's centre, the handle, the button's top or a container's floor."""
        if name in furniture.OBJECTS:
            return world.body_pose(self.data, name)
        site = self.data.site(name)
        return make_pose(site.xmat.reshape(3, 3), site.xpos)

    def drop_point(self, container: str) -> Array:
        """The middle of the part of a container's floor that is open to the sky."""
        hidden = 2 * furniture.INSIDE_M["drawer"][0] - self.drawer_travel
        shift = [hidden / 2 if container == "drawer" else 0, 0, 0]
        return np.asarray(transform(self.pose_of(container), np.array([shift]))[0])

    def lies_in(self, name: str, container: str) -> bool:
        """From when it is down inside and the arm has let go, until it is taken out."""
        place = transform(invert(self.pose_of(container)), self.data.body(name).xpos)
        if (abs(place) > [*furniture.INSIDE_M[container], 0.032]).any():
            self._put_away.discard((name, container))
        elif (name, container) not in self._put_away:
            touched = world.touching(self.model, self.data, self.model.body(name).id)
            if touched and not self._links[list(touched)].any():
                self._put_away.add((name, container))
        return (name, container) in self._put_away

    def subgoals_holding(self) -> set[Subgoal]:
        facts = {subgoal: self.lies_in(*pair) for subgoal, pair in PUT_AWAY.items()}
        facts[Subgoal.OPEN] = self.drawer_travel > _OPEN_M
        facts[Subgoal.CLOSE] = self.drawer_travel < _CLOSED_M
        facts[Subgoal.LAMP] = self.lamp_on
        return {subgoal for subgoal, holds in facts.items() if holds}

    def tick(self) -> None:
        super().tick()
        was_pressed = self._pressed
        self._pressed = self._button.qpos[0] > (_RELEASED_M if was_pressed else _PRESSED_M)
        self.lamp_on ^= bool(self._pressed and not was_pressed)
        self._ticks += 1
        self.show_lamp(self.lamp_on)
        if self._ticks % _JUDGE_EVERY == 0:
            self.judge.observe(self.subgoals_holding())
            if self.time > self._slippery_until:
                self.model.geom_friction[:] = self._friction

    def show_lamp(self, on: bool) -> None:
        self._lamp_color[:] = furniture.LAMP_COLORS[on]

    def snapshot(self) -> Snapshot:
        data = self.data
        arrays = data.qpos.copy(), data.mocap_pos.copy(), data.mocap_quat.copy()
        return Snapshot(self.time, *arrays, self.lamp_on)

    def shift(self, name: str, by: Array) -> None:
        """Slide an object over the desk, as a bystander might."""
        self.data.joint(name).qpos[:2] += by

    def make_slippery(self, name: str) -> None:
        """For a moment, so that it slides out of the hand."""
        self.model.geom(name).friction[:2] = 1e-4
        self._slippery_until = self.time + _SLIPPERY_S


def _suit_the_cameras(spec: mujoco.MjSpec) -> None:
    spec.visual.map.znear = 0.02  # The wrist camera is that near to what the hand holds.
    # The sky, which they never see, and finely divided shapes would treble the time to draw.
    spec.delete(spec.textures[0])
    quality = spec.visual.quality
    quality.numquads, quality.numslices, quality.numstacks = 1, 14, 4
