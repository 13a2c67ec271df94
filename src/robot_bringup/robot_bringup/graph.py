"""Which nodes run, with which parameters. Every way of starting the stack uses this list."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

type Parameter = bool | int | float | str


@dataclass(frozen=True)
class NodeSpec:
    name: str
    module: str
    parameters: dict[str, Parameter] = field(default_factory=dict)

    @property
    def arguments(self) -> list[str]:
        """For the Python interpreter. JSON keeps a string a string when ROS reads it as YAML."""
        settings = [
            f"{name}:={json.dumps(value, ensure_ascii=False)}"
            for name, value in self.parameters.items()
        ]
        flags = [part for setting in settings for part in ("-p", setting)]
        return ["-P", "-m", self.module, "--ros-args", "-r", f"__node:={self.name}", *flags]


def simulator(cell: Path, **settings: Parameter) -> NodeSpec:
    return NodeSpec("simulator", "robot_sim.ros.node", {"cell": str(cell), **settings})


def grasp_and_drop(cell: Path, simulated: bool, **grasp_settings: Parameter) -> list[NodeSpec]:
    """Everything but the drivers."""
    in_cell: dict[str, Parameter] = {"cell": str(cell)}
    return [
        NodeSpec("grasp_and_drop", "gdn_grasping.ros.task_node", in_cell),
        arm_commander(cell, simulated),
        NodeSpec("motion_planner", "robot_motion.ros.planner_node", in_cell),
        NodeSpec("grasp_planner", "gdn_grasping.ros.grasp_node", in_cell | grasp_settings),
        NodeSpec("perception", "perception.ros.node", _timed(cell, simulated)),
    ]


def adjusted(nodes: list[NodeSpec], **by_name: dict[str, Parameter]) -> list[NodeSpec]:
    return [replace(n, parameters=n.parameters | by_name.get(n.name, {})) for n in nodes]


def desk_simulator(cell: Path, **settings: Parameter) -> NodeSpec:
    return NodeSpec("simulator", "robot_sim.ros.desk_node", {"cell": str(cell), **settings})


def arm_commander(cell: Path, simulated: bool) -> NodeSpec:
    return NodeSpec("arm_commander", "robot_motion.ros.commander_node", _timed(cell, simulated))


def franka_setup(cell: Path) -> NodeSpec:
    return NodeSpec("franka_setup", "robot_motion.ros.setup_node", {"cell": str(cell)})


def camera(cell: Path, role: str, **settings: Parameter) -> NodeSpec:
    settings = {"cell": str(cell), "role": role, **settings}
    return NodeSpec(f"{role}_camera", "perception.ros.camera_node", settings)


def hand_eye(cell: Path) -> NodeSpec:
    return NodeSpec("hand_eye", "perception.ros.calibration_node", {"cell": str(cell)})


def hand_tracker(cell: Path) -> NodeSpec:
    return NodeSpec("hand_tracker", "perception.ros.hand_node", {"cell": str(cell)})


def mimicplay(cell: Path, simulated: bool, **policy_settings: Parameter) -> list[NodeSpec]:
    """Everything but the drivers."""
    settings = _timed(cell, simulated) | policy_settings
    policy = NodeSpec("policy", "mimicplay_control.ros.policy_node", settings)
    return [policy, arm_commander(cell, simulated)]


def recorder(cell: Path, simulated: bool, bag: Path) -> NodeSpec:
    settings = _timed(cell, simulated) | {"bag": str(bag)}
    return NodeSpec("recorder", "robot_bringup.ros.recorder_node", settings)


def view(cell: Path) -> NodeSpec:
    return NodeSpec("view", "robot_bringup.ros.view_node", {"cell": str(cell)})


def for_replay(job: str, cell: Path, weights: Path | None) -> list[NodeSpec]:
    """The nodes that only sense and think, deaf to every topic."""
    chosen = {"weights": str(weights)} if weights else {}
    every = [
        *grasp_and_drop(cell, False, **chosen),
        *mimicplay(cell, False, **chosen),
        hand_tracker(cell),
    ]
    wanted = {
        "grasp": ("perception", "grasp_planner"),
        "hands": ("hand_tracker",),
        "policy": ("policy",),
    }
    nodes = [node for node in every if node.name in wanted[job]]
    return [replace(node, parameters=node.parameters | {"live": False}) for node in nodes]


def _timed(cell: Path, simulated: bool) -> dict[str, Parameter]:
    """Only nodes that read the clock follow it: each tick costs every listener some time."""
    return {"cell": str(cell), "use_sim_time": simulated}
