"""The arm node: its joints and a pose for the hand in, a torque for each joint out."""

import sys
from collections.abc import Sequence

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import JointState

from pid_thrust.geometry import Rotation, Vector
from pid_thrust.mechanisms.arm import JOINTS, Arm
from pid_thrust.ros.mechanism import MechanismNode, joints_of
from pid_thrust.ros.messages import xyz, xyzw
from pid_thrust.ros.node import RELIABLE, run
from pid_thrust.signals import as_quaternion, as_vector


class ArmNode(MechanismNode):
    """Until it has a target, it holds the hand where it was."""

    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("arm", argv)
        self._target: tuple[Vector, Rotation] | None = None
        self._commands = self.output(JointState, "joint_commands")
        self.listen(JointState, "joint_states", self._on_joints)
        self.listen(PoseStamped, "target/pose", self._on_target, RELIABLE)

    def restart(self) -> None:
        self._arm = Arm(self.options.arm)

    def configure(self) -> None:
        self._arm.configure(self.options.arm)

    def stop(self) -> None:
        self._commands.publish(self.efforts(JOINTS, [0.0] * len(JOINTS)))

    def _on_target(self, message: PoseStamped) -> None:
        position, orientation = xyz(message.pose.position), xyzw(message.pose.orientation)
        self._target = as_vector("position", position), as_quaternion("orientation", orientation)

    def _on_joints(self, message: JointState) -> None:
        angles, speeds = (joints_of(message, JOINTS, field) for field in ("position", "velocity"))
        if angles and speeds:
            self._target = self._target or self._arm.hand_pose(angles)
            torques = self._arm.update(self.elapsed(), angles, speeds, *self._target)
            self.used_state()
            self._commands.publish(self.efforts(JOINTS, torques.tolist()))


def main() -> int:
    return run(ArmNode)


if __name__ == "__main__":
    sys.exit(main())
