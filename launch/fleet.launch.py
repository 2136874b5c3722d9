"""Several vehicles, each in a namespace of its own."""

from launch import LaunchDescription
from pid_thrust.ros.launching import launch_fleet


def generate_launch_description() -> LaunchDescription:
    return launch_fleet()
