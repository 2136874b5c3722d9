"""The controller node: odometry and orders in, a force for each thruster out."""

import sys
import time
from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, Float64MultiArray
from std_srvs.srv import SetBool

from pid_thrust.autopilot import Autopilot
from pid_thrust.geometry import rotate
from pid_thrust.ros.battery import Battery
from pid_thrust.ros.frames import Frames
from pid_thrust.ros.messages import state_of
from pid_thrust.ros.node import BaseNode, run
from pid_thrust.ros.order_topics import OrderTopics
from pid_thrust.ros.parameters import declare_vehicle, load_vehicle
from pid_thrust.ros.records import Records
from pid_thrust.ros.sensors import Sensors
from pid_thrust.ros.status import Status
from pid_thrust.ros.thruster_topics import ThrusterTopics
from pid_thrust.ros.views import Views
from pid_thrust.sensing.conventions import Conventions
from pid_thrust.signals import Motion, State


class ControllerNode(BaseNode):
    hurried = True

    def __init__(self, argv: Sequence[str]) -> None:
        super().__init__("controller")
        vehicle = load_vehicle(self, argv)
        self._pilot = pilot = Autopilot(vehicle)
        self._declared = declare_vehicle(self, vehicle, pilot.gains, self._tune)
        self._shown = (pilot.vehicle, pilot.health)
        self.patience = vehicle.odometry.timeout
        self._late = min(max(1.5 / vehicle.odometry.rate, 0.02), vehicle.odometry.timeout)
        self._frames = frames = Frames(self, Conventions.of(vehicle.odometry))
        self._thrusters: ThrusterTopics | None = None
        if vehicle.output.level == "rates":
            self._rates = self.output(Float64MultiArray, "body_rates")
            self.listen(Bool, "airborne", lambda message: pilot.set_airborne(message.data))
        else:
            self._thrusters = ThrusterTopics(self, vehicle, frames, pilot.commands)

        self._sensors = sensors = Sensors(self, pilot, frames, self._step)
        self._sources = [
            OrderTopics(self, pilot.source(name), name and f"{name}/", frames, sensors)
            for name in (*vehicle.commands.sources, "")
        ]
        self.listen(Odometry, "subject/odom", self._on_subject)
        self.listen(PoseStamped, "subject/pose", self._on_subject_pose)
        self.listen_either_way(Bool, "estop", self._on_kill_switch)
        battery = Battery(self, vehicle.battery.voltage, pilot.set_voltage, pilot.set_battery)
        self._views, self._records = Views(self, pilot, frames), Records(self, pilot)
        self._status = Status(self, pilot, sensors, battery)
        self.create_service(SetBool, "arm", self._on_arm)
        self.create_service(SetBool, "emergency_stop", self._on_emergency_stop)
        self.every(min(self._late, 0.05), self._on_timer)
        self._step(None)

    def stop(self) -> None:
        self._pilot.disarm()
        if self._thrusters is not None:
            self._thrusters.publish_zero()
        self._status.tell_armed()
        self._records.close()

    def _step(self, state: State | None) -> None:
        start = time.perf_counter()
        command = self._pilot.step(self.now(), state)
        if (thrusters := self._thrusters) is not None:
            thrusters.publish(command.forces, command.angles, command.requested, command.achieved)
        elif command.body_rates is not None:
            self._rates.publish(Float64MultiArray(data=command.body_rates))
        self._status.stepped(start, command)
        if state is not None and not self._pilot.dropped:
            self._views.stepped(state, command)
            self._records.stepped(state, command)

    def _tune(self, changes: dict[str, Any]) -> None:
        self._pilot.tune(changes)
        if self._thrusters is not None:
            self._thrusters.center = self._pilot.vehicle.body.center_of_mass

    def _on_timer(self) -> None:
        if time.monotonic() - self._sensors.heard > self._late:
            self._step(None)
        for source in self._sources:
            source.catch_up()
        self._status.report()
        self._views.refresh()
        self._records.attend()
        pilot = self._pilot
        if self._shown[0] is not pilot.vehicle or self._shown[1] != pilot.health:
            self._shown = (pilot.vehicle, pilot.health)
            healths = {f"thrusters.{name}.health": share for name, share in pilot.health.items()}
            self._declared.show(pilot.vehicle.values() | pilot.gains | healths)

    def _on_subject(self, message: Odometry) -> None:
        self._frames.require_world(message.header.frame_id)
        seen = Motion.of(self._frames.conventions.read(state_of(message)))
        velocity, rate = (rotate(seen.orientation, v) for v in (seen.velocity_body, seen.rate_body))
        self._pilot.set_subject(seen.position, velocity, seen.orientation, rate[2])

    def _on_subject_pose(self, message: PoseStamped) -> None:
        position, orientation = self._frames.pose(message)
        self._pilot.set_subject(position, None, orientation)

    def _on_kill_switch(self, message: Bool) -> None:
        self._pilot.set_kill_switch(message.data)
        if message.data:
            self._step(None)

    def _on_arm(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        if request.data:
            answer = self._pilot.arm()
            response.success, response.message = answer.accepted, answer.reason
        else:
            self._pilot.disarm()
            self._step(None)
            response.success, response.message = True, "disarmed"
        self._status.tell_armed()
        return response

    def _on_emergency_stop(
        self, request: SetBool.Request, response: SetBool.Response
    ) -> SetBool.Response:
        self._pilot.emergency_stop(request.data)
        self._step(None)
        response.success, response.message = True, "stopped" if request.data else "released"
        return response


def main() -> int:
    return run(ControllerNode)


if __name__ == "__main__":
    sys.exit(main())
