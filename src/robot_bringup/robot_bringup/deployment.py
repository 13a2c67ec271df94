"""From a launch's arguments to its nodes. All that can be wrong is found before anything starts."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mimicplay_control.shipped import DEFAULT_TASK, shipped_prompt
from perception.cameras.depth import DEFAULT as DEFAULT_CAMERA
from perception.cameras.depth import depth_camera_named
from perception.segmenters import weights_of
from robot_bringup import graph
from robot_bringup.bags.writer import check_unused
from robot_bringup.domains import PRIVATE_DOMAINS
from robot_bringup.graph import NodeSpec, Parameter
from robot_core.cell import DEFAULT_CELL, DESK_CELL, Cell, load_cell
from robot_core.errors import InputError, describe
from robot_motion.planner import require_moveit

HARDWARE_SPEED = 0.2
# These stay beside the arm when the graph is split; the rest go with the cameras and the GPU.
_BESIDE_THE_ARM = "franka_setup", "arm_commander", "motion_planner", "grasp_and_drop"


@dataclass(frozen=True)
class Deployment:
    cell: Cell
    nodes: list[NodeSpec]
    simulated: bool
    robot_ip: str | None  # If Franka's driver is to be started here.


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def parse(cls, arguments: dict[str, str]) -> Self:
        try:
            return cls.model_validate({name: text for name, text in arguments.items() if text})
        except ValidationError as error:
            raise InputError(describe(error)) from None


class Replay(Arguments):
    """The options of `pickplay replay`, which starts its own nodes."""

    bag: Path = Field(description="A rosbag2 folder, or one .mcap or .db3 file.")
    job: Literal["grasp", "hands", "policy"] | None = Field(
        None, description="grasp, hands or policy. By default, what the bag allows."
    )
    cell: Path | None = Field(None, description="The cell file of the recording.")
    segmenter: str = Field("depth", description="depth or fastsam.")
    segmenter_weights: Path | None = Field(None, description="FastSAM's .pt file.")
    weights: Path | None = Field(None, description="The job's weights, if not the shipped.")
    prompt: str | None = Field(None, description="For the policy, if not the bag's own.")
    against: Path | None = Field(None, description="Weights or a report to compare with.")
    view: bool = Field(False, description="Serve the live view, on 127.0.0.1.")

    @property
    def command(self) -> list[str]:
        """For the Python interpreter."""
        given = {n: _located(v) if isinstance(v, Path) else v for n, v in self if v}
        bag = str(given.pop("bag"))
        options = [
            f"--{n.replace('_', '-')}" + ("" if v is True else f"={v}") for n, v in given.items()
        ]
        return ["-P", "-m", "robot_bringup", "replay", bag, *options]


class Drivers(Arguments):
    """The arguments of every live launch. Alone, they start only what calibration needs."""

    robot_ip: str | None = Field(
        None,
        pattern=r"^[\w.:-]+$",
        description="Start Franka's driver for the arm at this address.",
    )
    hardware: bool = Field(
        False, description="Use real drivers, even without robot_ip. If not, the simulator runs."
    )
    cell: Path | None = Field(None, description="The cell file. Hardware needs your own.")
    part: Literal["all", "robot", "compute"] = Field(
        "all", description="On hardware, this computer's share: all, robot or compute."
    )
    camera: str | None = Field(
        None,
        description="The depth camera: kinect, or external for a driver that you start. By default "
        "external if the cell file names a preset. In simulation, a Kinect .mkv file.",
    )
    rviz: bool = Field(False, description="Show the cloud, grasps and planned paths.")
    seed: int = Field(0, ge=0, description="Of the simulator's scene.")
    window: bool = Field(False, description="Open the simulator's own window.")
    view: bool = Field(False, description="Serve the live view, on 127.0.0.1.")
    record: Path | None = Field(None, description="Write the run to this new bag.")

    @property
    def simulated(self) -> bool:
        return not (self.hardware or self.robot_ip)

    def deploy(self) -> Deployment:
        if not (self.simulated or self.cell):
            raise InputError(
                "hardware needs cell:=FILE, which describes your own table and cameras"
            )
        if self.simulated and self.part != "all":
            raise InputError("a simulation stays on one computer; part needs hardware:=true")
        path = _located(self.cell) if self.cell else self._default_cell()
        cell = load_cell(path)
        robot_ip = self.robot_ip if self.part != "compute" else None
        if robot_ip:
            _check_drivable(cell)
        nodes = self._job(path, cell) + self._cameras(path, cell)
        if robot_ip and any(node.name == "arm_commander" for node in nodes):
            nodes.append(graph.franka_setup(path))
        if self.simulated:
            nodes.append(self._simulator(path, cell))
        if self.part != "all":
            nodes = [n for n in nodes if (n.name in _BESIDE_THE_ARM) == (self.part == "robot")]
        if self.view:
            nodes.insert(0, graph.view(path))
        if self.record:
            nodes.insert(0, graph.recorder(path, self.simulated, check_unused(self.record)))
        return Deployment(cell, nodes, self.simulated, robot_ip)

    def _default_cell(self) -> Path:
        return DEFAULT_CELL

    def _job(self, path: Path, cell: Cell) -> list[NodeSpec]:
        return []

    def _cameras(self, path: Path, cell: Cell) -> list[NodeSpec]:
        usb = self._usb_cameras(path, cell) if cell.cameras.given_left else []
        return usb + (self._depth_camera(path, cell) if cell.cameras.given_depth else [])

    def _simulator(self, path: Path, cell: Cell) -> NodeSpec:
        simulator = graph.simulator if cell.cameras.given_depth else graph.desk_simulator
        return simulator(path, **self._scene())

    def _scene(self) -> dict[str, Parameter]:
        silenced: dict[str, Parameter] = {"camera_rate": 0.0} if self.camera else {}
        return {"seed": self.seed, "window": self.window, **silenced}

    def _usb_cameras(self, path: Path, cell: Cell) -> list[NodeSpec]:
        views = {} if self.simulated else cell.cameras.views
        return [graph.camera(path, role) for role, camera in views.items() if camera.device]

    def _depth_camera(self, path: Path, cell: Cell) -> list[NodeSpec]:
        if self.simulated and self.camera:
            recording = str(_located(Path(self.camera)))
            return [graph.camera(path, "depth", recording=recording, use_sim_time=True)]
        if self.simulated or not (driver := self._depth_driver(cell)):
            return []
        return [graph.camera(path, "depth", driver=driver)]

    def _depth_driver(self, cell: Cell) -> str | None:
        """None for a driver that the user starts."""
        name = self.camera or ("external" if cell.cameras.depth.preset else DEFAULT_CAMERA)
        if name == "external":
            return None
        if Path(name).suffix:
            raise InputError(f"camera is {name}, and a real arm must not move by a recording")
        depth_camera_named(name)
        return name


class GraspAndDrop(Drivers):
    planner: Literal["embedded", "moveit"] | None = Field(
        None, description="embedded or moveit. By default moveit on hardware, and else embedded."
    )
    segmenter: str | None = Field(
        None, description="depth or fastsam. By default fastsam on hardware, and else depth."
    )
    segmenter_weights: Path | None = Field(None, description="FastSAM's .pt file.")
    weights: Path | None = Field(None, description="GDN's weights, if not the shipped.")
    speed: float | None = Field(
        None,
        gt=0,
        le=0.8,
        description=f"Caps the cell file's speed. On hardware it is {HARDWARE_SPEED} by default.",
    )
    objects: int = Field(5, ge=1, le=12, description="In the simulator's heap.")

    def _job(self, path: Path, cell: Cell) -> list[NodeSpec]:
        _ = cell.box, cell.cameras.depth
        seeing: dict[str, Parameter] = {}
        segmenter = self.segmenter or ("depth" if self.simulated else "fastsam")
        if segmenter != "depth" and self.part != "robot":
            weights = weights_of(segmenter, self.segmenter_weights)
            seeing = {"segmenter": segmenter, "segmenter_weights": str(weights or "")}
        speed = self.speed or (None if self.simulated else HARDWARE_SPEED)
        capped: dict[str, Parameter] = {"max_speed": speed} if speed else {}
        planner = self.planner or ("embedded" if self.simulated else "moveit")
        if planner == "moveit" and self.part != "compute":
            require_moveit()
        nodes = graph.grasp_and_drop(path, self.simulated, **_files(weights=self.weights))
        nodes = graph.adjusted(
            nodes,
            perception=seeing,
            arm_commander=capped,
            motion_planner=capped | {"planner": planner},
        )
        if self.simulated:
            return nodes
        frame, driver = cell.hand_eye.camera_frame, self._depth_driver(cell)
        if driver and frame != (own := depth_camera_named(driver).FRAME):
            raise InputError(
                f"the calibration is of the frame {frame}, and our {driver} node has only "
                f"{own}; calibrate again, or use that frame's driver with camera:=external"
            )
        return [*nodes, graph.hand_eye(path)]

    def _cameras(self, path: Path, cell: Cell) -> list[NodeSpec]:
        return self._depth_camera(path, cell)

    def _scene(self) -> dict[str, Parameter]:
        return super()._scene() | {"objects": self.objects, "layout": "heap"}


class _AtTheDesk(Drivers):
    def _default_cell(self) -> Path:
        return DESK_CELL

    def _cameras(self, path: Path, cell: Cell) -> list[NodeSpec]:
        _ = cell.stereo
        depth = cell.cameras.given_depth
        lends_color = depth and depth.color_topic in cell.cameras.color_topics.values()
        kinect = self._depth_camera(path, cell) if lends_color and not self.simulated else []
        return self._usb_cameras(path, cell) + kinect

    def _simulator(self, path: Path, cell: Cell) -> NodeSpec:
        return graph.desk_simulator(path, **self._scene())


class MimicPlay(_AtTheDesk):
    weights: Path | None = Field(None, description="MimicPlay's. Hardware needs your own.")
    prompt: Path | None = Field(None, description="For goals that name none.")

    def _job(self, path: Path, cell: Cell) -> list[NodeSpec]:
        if self.part == "robot":
            return graph.mimicplay(path, self.simulated)
        if not (self.simulated or self.weights):
            why = "the shipped ones are for the simulated desk"
            raise InputError(f"hardware needs weights:=FILE, trained in your cell; {why}")
        prompt = self.prompt or (shipped_prompt(DEFAULT_TASK) if self.simulated else None)
        return graph.mimicplay(path, self.simulated, **_files(weights=self.weights, prompt=prompt))


class Record(_AtTheDesk):
    def _job(self, path: Path, cell: Cell) -> list[NodeSpec]:
        return [graph.arm_commander(path, self.simulated)]


def _located(path: Path) -> Path:
    """A shell leaves the ~ in name:=~/file as it is."""
    if not (path := path.expanduser().absolute()).exists():
        raise InputError(f"{path} does not exist")
    return path


def _files(**paths: Path | None) -> dict[str, str]:
    return {name: str(_located(path)) for name, path in paths.items() if path}


def _check_drivable(cell: Cell) -> None:
    if not cell.arm.has_driver:
        raise InputError(
            f"franka_ros2 cannot drive a {cell.robot}; start a driver for it yourself, and give "
            "hardware:=true in place of robot_ip"
        )
    if int(os.environ.get("ROS_DOMAIN_ID") or 0) in PRIVATE_DOMAINS:
        first, last = PRIVATE_DOMAINS[0], PRIVATE_DOMAINS[-1]
        raise InputError(
            f"ROS domains {first} to {last} are for simulations; set another for the arm"
        )
