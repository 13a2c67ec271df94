"""`pickplay record` and `pickplay teleop`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from robot_bringup import graph
from robot_bringup.commands import common
from robot_core.errors import Code, InputError, suppress_code

if TYPE_CHECKING:
    from mimicplay_control.takes import Takes
    from mimicplay_control.teleop.device import Device
    from robot_bringup.ros.sessions import Session
    from robot_core.cell import Cell

DeviceName = Annotated[
    Literal["keyboard", "gamepad", "spacemouse", "pose"],
    Option(help="What drives the arm; the keyboard always works as well."),
]
Topic = Annotated[str | None, Option(help="The device's Joy or PoseStamped topic.")]
GripTopic = Annotated[str | None, Option(help="With poses: a std_msgs/Bool topic; true grips.")]
Simulate = Annotated[bool, Option("--simulate", help="Start the simulated desk, and work there.")]


@dataclass(frozen=True)
class _Controls:
    device: str
    topic: str | None
    grip_topic: str | None
    perturb: bool = False


def record(
    kind: Annotated[Literal["play", "demo", "prompt"], Argument(help="What to record.")],
    folder: Annotated[Path, Argument(help="Gets one HDF5 file an episode.")],
    task: Annotated[str, Option(help="A name to store with each episode.")] = "",
    by_robot: Annotated[bool, Option("--robot", help="prompt: teleoperate the arm.")] = False,
    device: DeviceName = "keyboard",
    topic: Topic = None,
    grip_topic: GripTopic = None,
    perturb: Annotated[
        bool, Option("--perturb", help="demo: push the hand off course now and then.")
    ] = False,
    seconds: Annotated[
        float | None, Option(min=0.2, max=3600, help="Unattended: keep episodes of this length.")
    ] = None,
    episodes: Annotated[int | None, Option(min=1, help="Quit after keeping this many.")] = None,
    image_size: Annotated[
        tuple[int, int], Option(min=16, max=1280, help="Width and height to store.")
    ] = (128, 96),
    simulate: Simulate = False,
    scripted: Annotated[
        bool, Option("--scripted", help="With --simulate: its operator demonstrates --task.")
    ] = False,
    hand_mesh: common.HandMesh = None,
    headless: common.Headless = False,
    seed: common.Seed = 0,
    cell: common.CellFile = None,
    as_json: common.Json = False,
) -> None:
    """Record a person's play, teleoperated demonstrations or a prompt, from the live topics."""
    from mimicplay_control.takes import Takes
    from robot_core.episode_writer import EpisodeWriter
    from robot_core.episodes import Kind
    from robot_core.setup import Setup
    from robot_sim.ros import OPERATOR_GRIP, OPERATOR_POSE

    driven = kind == "demo" or (kind == "prompt" and by_robot)
    if simulate and not driven and not hand_mesh:
        raise InputError("the simulated person needs a hand: give --hand-mesh")
    if scripted and not (simulate and driven and task):
        raise InputError("--scripted needs --simulate, --task, and a kind that drives the arm")
    if scripted:
        device, topic, grip_topic = "pose", OPERATOR_POSE, OPERATOR_GRIP
    acted = task if scripted or (kind == "prompt" and not driven) else ""
    scene = _scene(seed, headless) | {"task": acted, "hand_mesh": "" if driven else str(hand_mesh)}
    controls = _Controls(device, topic, grip_topic, perturb) if driven else None

    def takes_for(loaded: "Cell", simulated: bool) -> "Takes":
        writer = partial(EpisodeWriter, folder, Kind(kind), Setup.of(loaded, simulated), task)
        with writer():  # Finds out now whether the folder can be written.
            count = episodes or (1 if seconds or kind == "prompt" else None)
        return Takes(writer, common.say, image_size, seconds, count)

    def report(takes: "Takes") -> None:
        result = {"kept": list(map(str, takes.kept)), "discarded": takes.discarded}
        common.emit(result, f"Kept {len(takes.kept)} and discarded {takes.discarded}.", as_json)

    _collect(cell, scene if simulate else None, controls, takes_for, report)


def teleop(
    device: DeviceName = "keyboard",
    topic: Topic = None,
    grip_topic: GripTopic = None,
    simulate: Simulate = False,
    headless: common.Headless = False,
    seed: common.Seed = 0,
    cell: common.CellFile = None,
) -> None:
    """Drive the arm by hand, through the servo and within its limits."""
    from mimicplay_control.takes import Takes

    scene = _scene(seed, headless) if simulate else None
    controls = _Controls(device, topic, grip_topic)
    _collect(cell, scene, controls, lambda *_: Takes(None, common.say), lambda _: None)


def _scene(seed: int, headless: bool) -> dict[str, graph.Parameter]:
    return {"seed": seed, "window": common.has_window(headless)}


def _collect(
    cell: Path | None,
    scene: dict[str, graph.Parameter] | None,
    controls: _Controls | None,
    takes_for: Callable[["Cell", bool], "Takes"],
    report: Callable[["Takes"], None],
) -> None:
    import numpy as np

    from mimicplay_control.perturbation import Perturbation
    from mimicplay_control.ros.collection import Collection
    from mimicplay_control.teleop import keyboard
    from mimicplay_control.teleop.pilot import Pilot
    from robot_core.cell import DESK_CELL, load_cell

    if not (cell or scene):
        raise InputError(
            "give your cell file with --cell, or try the simulated desk with --simulate"
        )
    if controls and controls.device == "pose" and not controls.topic:
        raise InputError("--device pose needs --topic, a topic of geometry_msgs/PoseStamped")
    loaded, keys = load_cell(cell := cell or DESK_CELL), keyboard.Keyboard()
    with _session(cell, scene, controls is not None) as session, keyboard.typed_keys() as typed:
        session.follow_clock()
        takes, pilot = takes_for(loaded, session.simulated), None
        if controls:
            common.say(f"Keys: {keyboard.HELP}.")
            devices = [keys, *_devices(session, loaded, controls)]
            pilot = Pilot(
                devices,
                Perturbation(loaded.workspace, np.random.default_rng())
                if controls.perturb
                else None,
            )
        with suppress_code(Code.CANCELLED):
            Collection(session.node, loaded, takes, pilot, keys).run(typed, session.check)
    report(takes)
    if session.interrupted.is_set():
        raise Exit(130)


def _session(
    cell: Path, scene: dict[str, graph.Parameter] | None, driven: bool
) -> AbstractContextManager["Session"]:
    from robot_bringup.ros import sessions

    def needed(simulated: bool) -> list[graph.NodeSpec]:
        return [graph.arm_commander(cell, simulated) if driven else graph.hand_tracker(cell)]

    if scene is None:
        return sessions.live(needed, common.say)
    return sessions.simulation([*needed(True), graph.desk_simulator(cell, **scene)], common.say)


def _devices(session: "Session", cell: "Cell", controls: _Controls) -> list["Device"]:
    from dataclasses import replace

    from mimicplay_control.ros.devices import joystick_on, poses_on
    from mimicplay_control.teleop.joystick import LAYOUTS

    if controls.device == "pose" and controls.topic:
        return [poses_on(session.node, controls.topic, controls.grip_topic, cell.arm.base_frame)]
    if layout := LAYOUTS.get(controls.device):
        return [joystick_on(session.node, replace(layout, topic=controls.topic or layout.topic))]
    return []
