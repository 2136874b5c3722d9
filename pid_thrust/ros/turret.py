"""The turret node: its angle and a point in, a torque out."""

import sys
from collections.abc import Sequence

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import JointState

from pid_thrust.geometry import ZERO
from pid_thrust.mechanisms.turret import Turret
from pid_thrust.ros.mechanism import MechanismNode, joints_of
from pid_thrust.ros.messages import xyz
from pid_thrust.ros.node import RELIABLE, run
from pid_thrust.signals import as_vector


class TurretNode(MechanismNode):
    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("turret", argv)
        self._names, self._target = [self.options.turret.joint], ZERO
        self._commands = self.output(JointState, "joint_commands")
        self.listen(JointState, "joint_states", self._on_joints)
        self.listen(PoseStamped, "target/pose", self._on_target, RELIABLE)

    def restart(self) -> None:
        self._turret = Turret(self.options.turret)

    def configure(self) -> None:
        self._turret.configure(self.options.turret)

    def stop(self) -> None:
        self._commands.publish(self.efforts(self._names, [0.0]))

    def _on_target(self, message: PoseStamped) -> None:
        self._target = as_vector("position", xyz(message.pose.position))

    def _on_joints(self, message: JointState) -> None:
        if angles := joints_of(message, self._names, "position"):
            torque = self._turret.update(self.elapsed(), angles[0], self._target)
            self.used_state()
            self._commands.publish(self.efforts(self._names, [torque]))


def main() -> int:
    return run(TurretNode)


if __name__ == "__main__":
    sys.exit(main())
