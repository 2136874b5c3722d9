"""A simulated vehicle: the plant and its controller."""

from launch import LaunchDescription
from pid_thrust.ros.launching import launch_nodes


def generate_launch_description() -> LaunchDescription:
    return launch_nodes("plant", "controller", vehicle="bluerov2_heavy")
