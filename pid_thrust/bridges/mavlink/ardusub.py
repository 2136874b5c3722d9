"""ArduSub: six axes, or each motor, in RC_CHANNELS_OVERRIDE."""

from collections.abc import Sequence

from pymavlink.dialects.v20 import common as dialect

from pid_thrust.bridges.mavlink.firmware import Firmware
from pid_thrust.bridges.mavlink.mixer import Mixer
from pid_thrust.bridges.mavlink.settings import Setting, equal
from pid_thrust.config.outputs.options import MavlinkOptions
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.vehicle.supply import Supply

_CENTRE, _THROW = 1500, 400
_IGNORED = 65_535
_PASS_THROUGH, _RC_IN = 1, 50
"""Values of SERVOn_FUNCTION: RC channel n, and RC channel 1 less one."""
_PARTING = 0.5
"""In s. It holds the last override, so neutral is repeated for this long."""


class _ArduSub(Firmware):
    maker, mode_name, flies = dialect.MAV_AUTOPILOT_ARDUPILOTMEGA, "Manual", False
    mode = 19

    def __init__(self, vehicle: Vehicle, options: MavlinkOptions) -> None:
        super().__init__(vehicle, options)
        self._supply = Supply(vehicle)

    def settings(self) -> list[Setting]:
        own = self.own_system
        return [
            Setting(
                ("MAV_GCS_SYSID", "SYSID_MYGCS"),
                lambda x: x == own,
                f"it drops overrides from system {own}, so set mavlink.own_system to match",
            ),
            Setting(("RC_OPTIONS",), lambda x: not int(x) & 2, "take 2 off it", optional=True),
            equal("FS_PILOT_INPUT", 2, "so that it disarms when our commands stop"),
        ]

    def prime(self) -> None:
        self.send([0.0] * len(self.vehicle.thrusters))

    def set_voltage(self, voltage: float) -> None:
        self._supply.set_voltage(voltage)

    def _override(self, pulses: Sequence[float]) -> None:
        channels = [*map(round, pulses), *[_IGNORED] * (18 - len(pulses))]
        self.link.send.rc_channels_override_send(self.link.system, self.link.component, *channels)


class ByAxis(_ArduSub):
    def __init__(self, vehicle: Vehicle, options: MavlinkOptions) -> None:
        super().__init__(vehicle, options)
        self._mixer = Mixer(vehicle, self._supply)

    def settings(self) -> list[Setting]:
        found, why = super().settings(), "since the bridge's sticks assume that"
        remedy = "give it a motor's function, or sticks would go straight to a thruster"
        raw = (_PASS_THROUGH, *range(_RC_IN + 1, _RC_IN + 7))
        for n in range(1, 7):
            found += [
                Setting((f"SERVO{n}_FUNCTION",), lambda x: x not in raw, remedy),
                equal(f"RC{n}_MIN", _CENTRE - _THROW, why),
                equal(f"RC{n}_MAX", _CENTRE + _THROW, why),
                equal(f"RC{n}_REVERSED", 0, why),
            ]
            if n != 3:  # Older versions keep the throttle's trim at its minimum.
                found.append(equal(f"RC{n}_TRIM", _CENTRE, why))
        frames = "the bridge knows the mixers of the vectored frames, 1 and 2"
        return [*found, Setting(("FRAME_CONFIG",), lambda x: x in (1, 2), frames)]

    def send(self, values: Sequence[float]) -> None:
        forward, left, up, roll, nose_down, turn_left = self._mixer.sticks(values).tolist()
        sticks = (-nose_down, roll, up, -turn_left, forward, -left)
        self._override([_CENTRE + _THROW * stick for stick in sticks])

    def rest(self, now: float, since: float) -> None:
        """After that it falls silent, which leaves the joystick, or the failsafe, in charge."""
        if now - since < _PARTING:
            self.prime()


class ByMotor(_ArduSub):
    """Thruster n of the file is on output n."""

    def settings(self) -> list[Setting]:
        remedy = "mavlink.passthrough needs it to be 1"
        return super().settings() + [
            Setting((f"SERVO{n}_FUNCTION",), lambda x: x == _PASS_THROUGH, remedy)
            for n in range(1, len(self.vehicle.thrusters) + 1)
        ]

    def send(self, values: Sequence[float]) -> None:
        self._override(self._supply.commands(values, "pwm").tolist())

    def rest(self, now: float, since: float) -> None:
        """Nothing on the vehicle would ever stop a motor, so neutral never ends."""
        self.prime()
