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
from ruamel.yaml import YAML

from robot_bringup.deployment import Deployment, Drivers
from robot_bringup.domains import private_environment
from robot_core.process import tune_process
from robot_core.robot_model import robot_urdf
from robot_motion.controller_settings import controller_settings

_RVIZ_CONFIG = Path(__file__).parents[1] / "config" / "pickplay.rviz"
_TIME_TO_BRAKE_S = "10"


def describe(kind: type[Drivers]) -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(
            name, default_value=_text(field.default), description=field.description
        )
        for name, field in kind.model_fields.items()
    ]

    def start(context: LaunchContext) -> list[Any]:
        options = kind.parse({n: context.launch_configurations[n] for n in kind.model_fields})
        return _actions(options.deploy(), options.rviz)

    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _text(default: object) -> str:
    return (
        ""
        if default is None
        else str(default).lower()
        if isinstance(default, bool)
        else str(default)
    )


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
    for node in deployment.nodes:
        actions.append(
            ExecuteProcess(
                cmd=[sys.executable, *node.arguments],
                name=node.name,
                env=environment,
                output="screen",
                sigterm_timeout=_TIME_TO_BRAKE_S,
                on_exit=_end_all,
            )
        )
    return actions


def _end_all(event: Any, context: LaunchContext) -> Shutdown | None:
    return None if context.is_shutdown else Shutdown(reason=f"{event.process_name} has ended")


def _franka(deployment: Deployment, folder: Path) -> list[Any]:
    """The arm's controller is only loaded. franka_setup starts it, once the reflex is set."""
    arm, settings = deployment.cell.arm, folder / "controllers.yaml"
    writer = YAML(typ="safe", pure=True)
    writer.representer.ignore_aliases = lambda _: True  # ROS cannot read them.
    writer.dump(controller_settings(arm), settings)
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
        urdf = robot_urdf(deployment.cell).replace('filename="/', 'filename="file:///')
        publisher = "robot_state_publisher"
        model = clock | {"robot_description": ParameterValue(urdf, value_type=str)}
        nodes.append(
            Node(package=publisher, executable=publisher, parameters=[model], env=environment)
        )
    return nodes
