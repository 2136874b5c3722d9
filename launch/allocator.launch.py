"""The allocator alone, for a controller of your own."""

from launch import LaunchDescription
from pid_thrust.ros.launching import launch_nodes


def generate_launch_description() -> LaunchDescription:
    return launch_nodes("allocator", "guard")
