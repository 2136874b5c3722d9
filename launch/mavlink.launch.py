"""A vehicle with a MAVLink autopilot. Add params:=px4, arducopter or ardusub, or your own file."""

from launch import LaunchDescription
from pid_thrust.ros.launching import launch_nodes


def generate_launch_description() -> LaunchDescription:
    return launch_nodes("controller", "mavlink", cautious=True)
