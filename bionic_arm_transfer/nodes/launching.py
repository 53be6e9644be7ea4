"""A graph as ``launch_ros`` actions, for the launch files."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ament_index_python import get_packages_with_prefixes
from launch.actions import (
    DeclareLaunchArgument,
    LogInfo,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription

from ..control.urdf import description_text
from ..files import PACKAGE, shipped
from ..graph.plans import Graph, NodePlan
from ..graph.processes import LAUNCHED, to_ros_yaml
from ..settings.base import walk
from ..settings.config import Config, assigned, load_config, overridden
from ..settings.run import RunSettings

# Launch arguments that stand for one setting each.
_SETTINGS = {
    "source": "bridge.source",
    "side": "angles.side",
    "method": "angles.method",
    "model": "angles.model",
    "mmg_model": "mmg_angles.model",
    "robot": "bridge.robot.urdf",
    "base": "bridge.robot.base",
    "tip": "bridge.robot.tip",
}
_EVERY_RUN = ("namespace", "headless", "record")


def describe(
    make_graph: Callable[[Config, RunSettings], Graph],
    run_arguments: Sequence[str] = (),
    defaults: Mapping[str, str] | None = None,
) -> LaunchDescription:
    """Return the launch description of a graph.

    Args:
        make_graph: One of the functions in ``graph.plans``.
        run_arguments: The fields of ``RunSettings`` to offer, beyond those of every run.
        defaults: Other default values for the launch arguments.
    """
    run_names = (*_EVERY_RUN, *run_arguments)
    about = {name: details["description"] for name, _, details in walk(Config())}
    arguments = {
        "config": ("", "A settings file."),
        **{name: ("", about[setting]) for name, setting in _SETTINGS.items()},
        **{
            name: (str(value).lower(), details["description"])
            for name, value, details in walk(RunSettings())
            if name in run_names
        },
    }

    def start(context: LaunchContext) -> list[Any]:
        given = context.launch_configurations
        config = load_config(Path(given["config"])) if given["config"] else Config()
        changes = [f"{setting}={given[name]}" for name, setting in _SETTINGS.items() if given[name]]
        run = assigned(RunSettings(), [f"{name}={given[name]}" for name in run_names])
        return _actions(make_graph(overridden(config, changes), run))

    declarations = [
        DeclareLaunchArgument(
            name, default_value=(defaults or {}).get(name, default), description=description
        )
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def _actions(graph: Graph) -> list[Any]:
    return [
        *(SetEnvironmentVariable(name, value) for name, value in graph.environment.items()),
        *(_node(graph, node) for node in graph.nodes),
        *_viewers(graph),
    ]


def _node(graph: Graph, node: NodePlan) -> Node:
    def on_exit(event: Any, context: LaunchContext) -> Shutdown | Node | None:
        if context.is_shutdown:
            return None
        if graph.always_needs(node):
            return Shutdown(reason=f"the node {node.name} ended, so the arm was stopped")
        successor = node.successor(event.returncode)
        return _node(graph, successor) if successor else None

    return Node(
        package=PACKAGE,
        executable=f"{node.name}_node",
        namespace=graph.run.namespace,
        parameters=[_parameter_file(graph, node)],
        prefix=" ".join(node.prefix) or None,
        additional_env={LAUNCHED: "1"},
        output="screen",
        on_exit=on_exit,
    )


def _viewers(graph: Graph) -> list[Any]:
    """Return robot_state_publisher and RViz, as far as they are installed and wanted."""
    bridge, installed = graph.config.bridge, get_packages_with_prefixes()
    # A real robot's own bring-up publishes its description and its transforms.
    own_arm = not bridge.robot.topic and (bridge.simulated or bool(graph.config.servo_driver.port))
    # A simulated robot stays out of a real one's topics, its description included.
    topics = ["joint_states", "robot_description", *(["/tf", "/tf_static"] * bridge.simulated)]
    shared = {
        "namespace": graph.run.namespace,
        "remappings": [(topic, bridge.arm_topic(topic)) for topic in topics],
    }
    wanted: dict[str, dict[str, Any]] = {}
    if own_arm:
        description = {"robot_description": description_text(bridge.robot)}
        parameters = _parameter_file(graph, NodePlan("robot_state_publisher", description))
        wanted["robot_state_publisher"] = {"parameters": [parameters]}
    if not graph.run.headless:
        wanted["rviz2"] = {"arguments": _rviz_arguments(graph)}
    return [
        Node(package=package, executable=package, **shared, **details)
        if package in installed
        else LogInfo(msg=f"{package} is not installed; going on without it.")
        for package, details in wanted.items()
    ]


def _rviz_arguments(graph: Graph) -> list[str]:
    base = graph.config.bridge.robot.base
    return ["-d", str(shipped("config", "bionic_arm.rviz")), *(["-f", base] if base else [])]


def _parameter_file(graph: Graph, node: NodePlan) -> str:
    """Write a node's parameters; as a dict, launch would read a marker called 7 as a number."""
    path = graph.file(f"{node.name}.yaml")
    lines = [
        f"    {to_ros_yaml(key)}: {to_ros_yaml(value)}" for key, value in node.parameters.items()
    ]
    path.write_text(
        "\n".join(["/**:", "  ros__parameters:", *(lines or ["    {}"])]), encoding="utf-8"
    )
    return str(path)
