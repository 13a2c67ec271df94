"""Play, demonstrations and prompts from the simulated desk's scripted person and operator."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from mimicplay_control import actions
from mimicplay_control.perturbation import Perturbation
from mimicplay_control.recording import Recording
from mimicplay_control.senses import Senses, Views
from perception.hands.tracker import StereoHandTracker, View
from robot_bringup.direct_desk import DirectDesk
from robot_core.cell import Cell
from robot_core.episode_writer import EpisodeWriter
from robot_core.episodes import RATE_HZ, Kind
from robot_core.errors import Code, PickplayError, suppress_code
from robot_core.motion import ServoTarget
from robot_core.poses import Array
from robot_core.setup import Setup
from robot_core.video import VideoWriter
from robot_sim.desk import furniture
from robot_sim.desk.hand_mesh import HandMesh
from robot_sim.desk.mishaps import Mishaps
from robot_sim.desk.operator import Operator
from robot_sim.desk.person import Person
from robot_sim.desk.simulated_desk import SimulatedDesk
from robot_sim.desk.tasks import SECONDS_PER_SUBGOAL, number_of, subgoals_of
from robot_sim.desk.usb_cameras import RATE_HZ as CAMERA_HZ
from robot_sim.desk.usb_cameras import UsbCameras
from robot_sim.simulated_arm import TICK_S

PLAY_EPISODE_S = 15.0  # Each has a layout and a light of its own.
_MOVED_SHARE, _MOST_MOVES, _SLIPPING_SHARE = 0.6, 3, 0.25
_TAKES = 10
# Benchmarks draw from other streams, so no seed of theirs gives a layout that was trained on.
_STREAMS = {Kind.PLAY: 0xD0, Kind.DEMO: 0xD1, Kind.PROMPT: 0xD2}


@dataclass(frozen=True)
class Shoot:
    cell: Cell
    folder: Path
    seed: int

    def rng(self, kind: Kind, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([_STREAMS[kind], self.seed, *purpose])

    def name(self, label: str, number: int) -> str:
        return f"{label}_{self.seed}_{number:04d}"

    def has(self, label: str, number: int) -> bool:
        return any(self.folder.glob(f"{self.name(label, number)}.*"))

    def writer(self, kind: Kind, task: str = "") -> EpisodeWriter:
        return EpisodeWriter(self.folder, kind, Setup.of(self.cell, simulated=True), task)


def record_play(shoot: Shoot, hand_mesh: Path, number: int) -> list[float]:
    """Keep one episode. Returns the tracker's palm error in each frame, NaN where it had none."""
    rng, mesh = shoot.rng(Kind.PLAY, number), HandMesh(hand_mesh)
    desk = SimulatedDesk(shoot.cell, rng, mesh)
    script = Person(desk, mesh, rng).play()
    for _ in itertools.islice(script, round(rng.uniform(0, 20) / TICK_S)):  # Start in mid-play.
        desk.tick()
    tracker, truth, step_due = StereoHandTracker(shoot.cell.stereo), [], desk.time
    images, stamps = {}, {}
    with closing(UsbCameras(desk, rng)) as cameras, shoot.writer(Kind.PLAY) as writer:
        recording = Recording(writer)
        while writer.steps < PLAY_EPISODE_S * RATE_HZ:
            next(script)
            desk.tick()
            truth.append([desk.time, *mesh.measure(desk.data.mocap_pos)[0]])
            for view, moment in cameras.poll().items():
                if view != "wrist":
                    images[view], stamps[view] = cameras.draw(view, moment), moment.time
                    side = cast(View, view)
                    recording.hand += tracker.add(side, moment.time, images[view])
            if desk.time >= step_due:
                step_due += 1 / RATE_HZ
                if len(images) == 2:
                    recording.add_person(Views(desk.time, images, stamps))
        recording.hand += tracker.finish()
        recording.keep(shoot.name(Kind.PLAY, number))
    times, palms = np.array(truth)[:, 0], np.array(truth)[:, 1:]
    return [
        float(np.linalg.norm(sample.palm - palms[abs(times - sample.time).argmin()]))
        for sample in recording.hand
    ]


def record_demo(shoot: Shoot, task: str, number: int, perturbed: bool = True) -> int:
    """Keep one demonstration that succeeds. Returns how many were discarded before it."""
    for take in range(_TAKES):
        rng = shoot.rng(Kind.DEMO, number_of(task), number, take)
        with closing(DirectDesk(shoot.cell, rng)) as rig, shoot.writer(Kind.DEMO, task) as writer:
            recording = Recording(writer)
            if demonstrate(rig, task, recording.add_robot, perturbed, rng):
                recording.keep(shoot.name(task, number))
                return take
    raise PickplayError(f"the operator failed at {task} {_TAKES} times; is the desk within reach?")


def demonstrate(
    rig: DirectDesk,
    task: str,
    note: Callable[[Senses, Array], None],
    trouble: bool,
    rng: np.random.Generator,
) -> bool:
    """With `trouble`, the operator is pushed about, and objects are moved and slip."""
    subgoals = subgoals_of(task)
    operator, deadline = Operator(rig.desk, subgoals, rng), SECONDS_PER_SUBGOAL * len(subgoals)
    moved, slipping = (
        [name for name in furniture.OBJECTS * most if trouble and rng.random() < share]
        for share, most in ((_MOVED_SHARE, _MOST_MOVES), (_SLIPPING_SHARE, 1))
    )
    mishaps, perturb = (
        Mishaps(rig.desk, moved, slipping, rng),
        Perturbation(rig.desk.cell.workspace, rng),
    )

    def steer() -> ServoTarget | None:
        if operator.finished or rig.now() > deadline:
            return None
        mishaps.step()
        senses = rig.senses()
        action = actions.to_action(senses.base_from_tcp, operator.step())
        note(senses, action)
        return actions.to_target(
            senses.base_from_tcp,
            perturb(action, senses.base_from_tcp[:3, 3]) if trouble else action,
            rig.now(),
        )

    with suppress_code(Code.ARM_HALTED):  # A take that trips the reflex is one more failure.
        rig.run(steer)
        return operator.finished and rig.desk.judge.passes(subgoals)
    return False


def film_prompt(shoot: Shoot, hand_mesh: Path | None, task: str, number: int) -> Path:
    """A video of a task, with the two views side by side. Without a hand mesh the robot does it."""
    rng, lens = (
        shoot.rng(Kind.PROMPT, number_of(task), number),
        shoot.cell.stereo.left.camera,
    )
    path = shoot.folder / f"{shoot.name(task, number)}.mp4"
    with VideoWriter(
        path, 2 * lens.width, lens.height, CAMERA_HZ if hand_mesh else RATE_HZ, 26
    ) as video:

        def film(desk: SimulatedDesk, cameras: UsbCameras) -> None:
            moment, size = desk.snapshot(), (lens.width, lens.height)
            video.write(np.hstack([cameras.draw(view, moment, size) for view in ("left", "right")]))

        if hand_mesh:
            desk = SimulatedDesk(shoot.cell, rng, mesh := HandMesh(hand_mesh))
            with closing(UsbCameras(desk, rng)) as cameras:
                for _ in _frames(desk, Person(desk, mesh, rng).show(subgoals_of(task))):
                    film(desk, cameras)
        else:
            with closing(DirectDesk(shoot.cell, rng)) as rig:
                if not demonstrate(rig, task, lambda *_: film(rig.desk, rig.cameras), False, rng):
                    raise PickplayError(f"the operator failed at {task}; try another seed")
    return path


def _frames(desk: SimulatedDesk, script: Iterator[None]) -> Iterator[None]:
    due = desk.time
    for _ in script:
        desk.tick()
        if desk.time >= due:
            due += 1 / CAMERA_HZ
            yield
