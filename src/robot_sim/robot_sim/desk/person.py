"""A scripted person, who plays at the desk without a goal or shows one task.

The hand is a puppet: it does not collide, and what it holds simply goes with it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from robot_core.poses import Array, make_pose
from robot_sim.desk import furniture
from robot_sim.desk.hand_mesh import WIDE_OPEN_M, HandMesh
from robot_sim.desk.simulated_desk import SimulatedDesk
from robot_sim.desk.tasks import PUT_AWAY, Subgoal
from robot_sim.simulated_arm import TICK_S

type Script = Iterator[None]  # Yields once for each tick of the simulation.

_AIR = np.array([[0.36, -0.36, 0.12], [0.62, 0.3, 0.22]])
_SHOULDER = np.array([-0.25, 0.8])  # Beside the arm, where both cameras see the thumb.
_PINCHED_M = 0.02
_UP = np.array([0, 0, 1.0])
_POSE_EVERY = 2  # Ticks.


class Person:
    def __init__(self, desk: SimulatedDesk, mesh: HandMesh, rng: np.random.Generator) -> None:
        self._desk, self._mesh, self._rng = desk, mesh, rng
        self._air = _AIR + desk.cell.table.top * _UP
        self._position, self._opening = rng.uniform(*self._air), WIDE_OPEN_M
        self._tilt = self._any_tilt()
        self._pose_hand()

    def play(self) -> Script:
        """For ever."""
        previous = None
        while True:
            options = self._options()
            # People seldom undo what they have just done.
            things = [thing for thing in options if thing != previous]
            # What needs the open drawer has fewer chances, so it is taken up more readily.
            previous = str(self._rng.choice(things + ["red"] * 3 * ("red" in things)))
            yield from options[previous]()

    def show(self, task: Sequence[Subgoal]) -> Script:
        yield from self._move(self._position, 0.3)
        for subgoal in task:
            if subgoal in PUT_AWAY:
                yield from self._carry(*PUT_AWAY[subgoal])
            else:
                acts = {Subgoal.OPEN: self._pull, Subgoal.CLOSE: self._push}
                yield from acts.get(subgoal, self._press)()
        yield from self._move(self._position + 0.12 * _UP, 0.7)

    def _options(self) -> dict[str, Callable[[], Script]]:
        desk = self._desk
        drawer_is_open = Subgoal.OPEN in desk.subgoals_holding()
        options: dict[str, Callable[[], Script]] = {
            "drawer": self._push if drawer_is_open else self._pull,
            "lamp": self._press,
        }
        for name, container in PUT_AWAY.values():
            if container != "drawer" or drawer_is_open:
                place = None if desk.lies_in(name, container) else container
                options[name] = partial(self._carry, name, place)
        if self._rng.random() < 0.4:
            options["nothing"] = lambda: self._reach(self._rng.uniform(*self._air))
        return options

    def _carry(self, name: str, container: str | None) -> Script:
        """Into a container, or else back onto the desk."""
        desk, joint = self._desk, self._desk.data.joint(name)

        def hold() -> None:
            joint.qpos[:3], joint.qvel = self._position, 0

        yield from self._reach(joint.qpos[:3].copy())
        yield from self._pinch(furniture.OBJECT_SIZE_M)
        if container:
            floor = desk.drop_point(container) + np.append(self._rng.normal(0, 0.007, 2), 0)
        else:
            floor = np.append(furniture.spot_for(name, self._rng), desk.cell.table.top)
        yield from self._reach(floor + (furniture.OBJECT_SIZE_M / 2 + 0.002) * _UP, hold)
        yield from self._pinch(WIDE_OPEN_M)

    def _pull(self) -> Script:
        yield from self._reach(self._desk.pose_of("handle")[:3, 3])
        yield from self._pinch(_PINCHED_M)
        yield from self._slide_drawer(self._rng.uniform(0.12, furniture.DRAWER_TRAVEL_M))

    def _push(self) -> Script:
        handle = self._desk.pose_of("handle")
        yield from self._reach(handle[:3, 3] + 0.04 * handle[:3, 0])
        yield from self._pinch(_PINCHED_M)
        yield from self._slide_drawer(0.0)

    def _slide_drawer(self, travel_m: float) -> Script:
        joint, axis = self._desk.data.joint("drawer"), self._desk.pose_of("handle")[:3, 0]
        origin = self._position - joint.qpos[0] * axis

        def drag() -> None:
            # By its speed, so that friction takes along whatever lies in it.
            joint.qvel = ((self._position - origin) @ axis - joint.qpos[0]) / (5 * TICK_S)

        yield from self._move(origin + travel_m * axis, self._rng.uniform(0.6, 0.9), drag)
        yield from self._pinch(WIDE_OPEN_M)

    def _press(self) -> Script:
        top, joint = self._desk.pose_of("button")[:3, 3], self._desk.data.joint("button")

        def lean() -> None:
            joint.qpos = np.clip(top[2] + 0.008 - self._position[2], 0, furniture.BUTTON_TRAVEL_M)

        yield from self._reach(top + 0.04 * _UP)
        yield from self._pinch(_PINCHED_M)
        for height in (0.0, 0.04):
            yield from self._move(top + height * _UP, self._rng.uniform(0.25, 0.4), lean)
        yield from self._pinch(WIDE_OPEN_M)

    def _reach(self, goal: Array, each_tick: Callable[[], None] = lambda: None) -> Script:
        """Over the furniture on a random arc, at 0.4 to 0.7 m/s."""
        rng, ends = self._rng, np.array([self._position, goal])
        bends = ends + rng.normal(0, 0.025, (2, 3)) * [1, 1, 0]
        bends[:, 2] = np.maximum(ends[:, 2], rng.uniform(self._air[0, 2], self._air[1, 2], 2))
        seconds = 0.5 + np.linalg.norm(ends[1] - ends[0]) / rng.uniform(0.4, 0.7)
        yield from self._move(goal, seconds, each_tick, bends, tilt=self._any_tilt())

    def _pinch(self, opening_m: float) -> Script:
        yield from self._move(self._position, self._rng.uniform(0.25, 0.4), opening_m=opening_m)

    def _move(
        self,
        goal: Array,
        seconds: float,
        each_tick: Callable[[], None] = lambda: None,
        bends: Array | None = None,
        opening_m: float | None = None,
        tilt: Array | None = None,
    ) -> Script:
        """With minimum jerk, along a Bezier curve."""
        start, opening, old_tilt = self._position, self._opening, self._tilt
        points = np.array([start, *((start, goal) if bends is None else bends), goal])
        for t in np.linspace(0, 1, round(seconds / TICK_S / _POSE_EVERY)):
            s = t**3 * (10 - 15 * t + 6 * t**2)
            weights = [(1 - s) ** 3, 3 * s * (1 - s) ** 2, 3 * s**2 * (1 - s), s**3]
            self._position = weights @ points
            if opening_m is not None:
                self._opening = opening + s * (opening_m - opening)
            if tilt is not None:
                self._tilt = old_tilt + s * (tilt - old_tilt)
            self._pose_hand()
            for _ in range(_POSE_EVERY):
                each_tick()
                yield

    def _any_tilt(self) -> Array:
        """Roll, pitch, and yaw away from the line from the shoulder."""
        return self._rng.uniform([0.1, -0.15, -0.2], [0.5, 0.15, 0.2])

    def _pose_hand(self) -> None:
        forwards, leftwards = self._position[:2] - _SHOULDER
        angles = self._tilt + np.array([0, 0, np.arctan2(leftwards, forwards)])
        pose = make_pose(Rotation.from_euler("xyz", angles).as_matrix(), self._position)
        self._mesh.place(self._desk.data, pose, self._opening)
