"""A turret that turns to a point."""

from dataclasses import asdict
from math import atan2, hypot

from pid_thrust.control.pid import AnglePID
from pid_thrust.mechanisms.options import TurretOptions
from pid_thrust.signals import Numbers, as_vector


class Turret:
    def __init__(self, options: TurretOptions) -> None:
        self.pid = AnglePID(output_limits=(-1.0, 1.0))
        self._bearing: float | None = None
        self.configure(options)

    def configure(self, options: TurretOptions) -> None:
        self._options = options
        self.pid.configure(**asdict(options.gains))

    def update(self, dt: float, angle: float, target: Numbers) -> float:
        """The torque. `target` is in the base's frame; one on the axis leaves the aim as it was."""
        x, y, _ = as_vector("target", target)
        if hypot(x, y) > 1e-6:
            self._bearing = atan2(y, x)
        bearing = angle if self._bearing is None else self._bearing
        return self._options.max_torque * self.pid.update(dt, angle, bearing)
