"""A real vehicle: the controller, waiting for odometry and to be armed."""

from launch import LaunchDescription
from pid_thrust.ros.launching import launch_nodes


def generate_launch_description() -> LaunchDescription:
    return launch_nodes("controller", "guard", cautious=True)
