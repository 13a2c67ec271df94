"""A deployment as launch actions. Only the launch files import this: the wheels have no launch."""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_path
from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from pydantic.fields import FieldInfo

from robot_bringup.deployment import Deployment, Drivers, Replay
from robot_bringup.domains import private_environment
from robot_bringup.graph import NodeSpec
from robot_core.errors import PickplayError
from robot_core.process import tune_process
from robot_core.robot_model import robot_urdf
from robot_core.ros.parameter_file import write_parameters
from robot_motion.controller_settings import controller_settings

_RVIZ_CONFIG = Path(__file__).parents[1] / "config" / "pickplay.rviz"
_TIME_TO_BRAKE_S, _RESTARTS = "10", 5
# Their state is lost with them, and franka_setup would switch a halted controller on.
_ONLY_ONCE = "simulator", "recorder", "franka_setup"


def describe(kind: type[Drivers | Replay]) -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=_default(field), description=field.description)
        for name, field in kind.model_fields.items()
    ]

    def start(context: LaunchContext) -> list[Any]:
        options = kind.parse({n: context.launch_configurations[n] for n in kind.model_fields})
        if isinstance(options, Replay):
            command = [sys.executable, *options.command]
            return [ExecuteProcess(cmd=command, name="replay", output="screen", on_exit=_pass_on)]
        return _actions(options.deploy(), options.rviz)

    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _default(field: FieldInfo) -> str | None:
    if field.is_required():
        return None
    text = "" if field.default is None else str(field.default)
    return text.lower() if isinstance(field.default, bool) else text


def _pass_on(event: Any, context: LaunchContext) -> None:
    """Only an exception makes `ros2 launch` itself exit with a failure."""
    if event.returncode and not context.is_shutdown:
        raise PickplayError(f"the replay ended with status {event.returncode}")


def _actions(deployment: Deployment, rviz: bool) -> list[Any]:
    tune_process()
    held, environment = ExitStack(), None
    actions = [RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: held.close()))]
    if deployment.simulated:
        # Given to our processes alone: a launch that includes this one may start real drivers.
        environment = held.enter_context(private_environment())
        domain = f"ROS_DOMAIN_ID={environment['ROS_DOMAIN_ID']}"
        actions.append(
            LogInfo(msg=f"The simulation is on this machine only. Join it with {domain}")
        )
    if deployment.robot_ip:
        actions += _franka(deployment, Path(held.enter_context(tempfile.TemporaryDirectory())))
    if rviz:
        actions += _rviz(deployment, environment)
    return actions + [_process(node, environment, _RESTARTS) for node in deployment.nodes]


def _process(node: NodeSpec, environment: dict[str, str] | None, restarts: int) -> ExecuteProcess:
    """A node that is killed or crashes starts again. One that ends by itself ends the launch."""

    def on_exit(event: Any, context: LaunchContext) -> Any:
        if context.is_shutdown:
            return None
        if event.returncode < 0 and restarts and node.name not in _ONLY_ONCE:
            return _process(node, environment, restarts - 1)
        return Shutdown(reason=f"{node.name} has ended")

    return ExecuteProcess(
        cmd=[sys.executable, *node.arguments],
        name=node.name,
        env=environment,
        output="screen",
        sigterm_timeout=_TIME_TO_BRAKE_S,
        on_exit=on_exit,
    )


def _franka(deployment: Deployment, folder: Path) -> list[Any]:
    """The arm's controller is only loaded. franka_setup starts it, once the reflex is set."""
    arm, settings = deployment.cell.arm, folder / "controllers.yaml"
    write_parameters(controller_settings(arm), settings)
    arguments = {
        "robot_type": arm.prefix,
        "robot_ip": deployment.robot_ip,
        "load_gripper": "true",
        "controllers_yaml": str(settings),
    }
    driver = get_package_share_path("franka_bringup") / "launch" / "franka.launch.py"
    return [
        GroupAction([IncludeLaunchDescription(str(driver), launch_arguments=arguments.items())]),
        Node(
            package="controller_manager",
            executable="spawner",
            arguments=[arm.controller, "--inactive"],
            output="screen",
        ),
    ]


def _rviz(deployment: Deployment, environment: dict[str, str] | None) -> list[Any]:
    clock = {"use_sim_time": deployment.simulated}
    arguments = ["-d", str(_RVIZ_CONFIG), "-f", deployment.cell.arm.base_frame]
    nodes = [
        Node(
            package="rviz2",
            executable="rviz2",
            arguments=arguments,
            parameters=[clock],
            env=environment,
        )
    ]
    if deployment.simulated:  # Franka's driver brings its own.
        urdf = robot_urdf(deployment.cell, as_uris=True)
        publisher = "robot_state_publisher"
        model = clock | {"robot_description": ParameterValue(urdf, value_type=str)}
        nodes.append(
            Node(package=publisher, executable=publisher, parameters=[model], env=environment)
        )
    return nodes
