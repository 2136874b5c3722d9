"""PX4 and ArduCopter: body rates and thrust, in SET_ATTITUDE_TARGET."""

from collections.abc import Sequence
from math import sqrt

from pymavlink.dialects.v20 import common as dialect

from pid_thrust.bridges.mavlink.firmware import Firmware
from pid_thrust.bridges.mavlink.settings import Setting
from pid_thrust.bridges.mavlink.telemetry import THEIRS
from pid_thrust.geometry import UP, ZERO, Triple, clamp

_LEAST_THROTTLE = 0.05
"""Zero may stop the motors, and with them the rate loop."""
_LEVELLING = 2.0


def throttle_for(share_of_weight: float, hover: float, curve: float) -> float:
    """The u at which (1 - e) u + e u² is that share of what it is at hover."""
    wanted = max(share_of_weight, 0.0) * ((1 - curve) * hover + curve * hover**2)
    root = (1 - curve) + sqrt((1 - curve) ** 2 + 4 * curve * wanted)
    return clamp(2 * wanted / root if root else 0.0, _LEAST_THROTTLE, 1.0)


class _Copter(Firmware):
    flies = True
    hover_name: str
    _usual: float | None = None
    """The share of its weight that it has lately been sent."""

    def settings(self) -> list[Setting]:
        remedy = "set it, or mavlink.hover_throttle, to the throttle at which it hovers"
        hover = Setting((self.hover_name,), lambda x: 0.1 <= x <= 0.9, remedy)
        return [] if self.options.hover_throttle else [hover]

    def send(self, values: Sequence[float]) -> None:
        p, q, r, thrust = values
        share = thrust / self._weight
        usual = share if self._usual is None else self._usual
        self._usual = usual + (share - usual) * min(1 / self.vehicle.odometry.rate, 1.0)
        self._target((p, q, r), share)

    def steady(self) -> None:
        if self._usual is not None:
            self._target(ZERO, self._usual)

    def prime(self) -> None:
        """What it flies on between entering the mode and the controller's first command."""
        attitude, self._usual = self.telemetry.attitude, None
        if self.telemetry.airborne is False or attitude is None:
            self._target(ZERO, 0.0)
        else:
            self._target(UP.cross(attitude.vertical()) * _LEVELLING, 1.0)

    @property
    def _weight(self) -> float:
        return self.vehicle.body.mass * self.vehicle.environment.gravity or 1.0

    def _target(self, rates: Triple, share_of_weight: float) -> None:
        hover, link = self.options.hover_throttle or self.known.values[self.hover_name], self.link
        link.send.set_attitude_target_send(
            0,
            link.system,
            link.component,
            dialect.ATTITUDE_TARGET_TYPEMASK_ATTITUDE_IGNORE,
            (1.0, 0.0, 0.0, 0.0),
            *THEIRS.body(rates),
            throttle_for(share_of_weight, hover, self.options.thrust_curve),
        )


class Px4(_Copter):
    maker, mode_name, hover_name = dialect.MAV_AUTOPILOT_PX4, "Offboard", "MPC_THR_HOVER"
    mode = 6

    def in_mode(self, custom_mode: int) -> bool:
        return (custom_mode >> 16) & 0xFF == self.mode

    def settings(self) -> list[Setting]:
        remedy = "set it to 2 or less, since it flies on our last command for that many seconds"
        return [Setting(("COM_OF_LOSS_T",), lambda x: x <= 2.0, remedy), *super().settings()]


class ArduCopter(_Copter):
    maker, mode_name, hover_name = dialect.MAV_AUTOPILOT_ARDUPILOTMEGA, "Guided", "MOT_THST_HOVER"
    mode = 4

    def settings(self) -> list[Setting]:
        remedy = "add 8 to it, or thrust is taken for a rate of climb"
        return [Setting(("GUID_OPTIONS",), lambda x: bool(int(x) & 8), remedy), *super().settings()]
