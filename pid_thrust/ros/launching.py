"""What the launch files share, so that each is only a list of nodes."""

from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription


def launch_nodes(*executables: str, vehicle: str | None = None) -> LaunchDescription:
    """Start these nodes on one vehicle, and end them all if one ends. `vehicle` is its default.

    The files are passed by name, so that they meet our loader and not ROS's stricter parser.
    """

    def nodes(context: LaunchContext) -> list[Node]:
        given = context.launch_configurations
        shared: dict[str, Any] = {
            name: ParameterValue(given[name], value_type=str)
            for name in ("vehicle", "params")
            if given[name]
        }
        simulated_time = given["use_sim_time"].lower() == "true"
        if simulated_time:
            shared |= {"use_sim_time": True, "plant.publish_clock": "plant" in executables}
        return [
            Node(
                package="pid_thrust",
                executable=executable,
                namespace=given["namespace"],
                parameters=[shared],
                output="screen",
                on_exit=Shutdown(),
            )
            for executable in executables
        ]

    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "vehicle", default_value=vehicle, description="A vehicle file, or a shipped name."
            ),
            DeclareLaunchArgument("namespace", default_value="", description="For a fleet."),
            DeclareLaunchArgument(
                "params", default_value="", description="A further parameter file, whose keys win."
            ),
            DeclareLaunchArgument(
                "use_sim_time",
                default_value="false",
                choices=["true", "false", "True", "False"],
                description="Take the time from /clock, which our plant then publishes.",
            ),
            OpaqueFunction(function=nodes),
        ]
    )
