"""All of a vehicle's thrusters, at the voltage that they have now."""

import numpy as np

from pid_thrust.config.vehicle import Vehicle
from pid_thrust.signals import Array, Numbers, as_number, as_numbers


class Supply:
    def __init__(self, vehicle: Vehicle) -> None:
        self._thrusters, self._curves = vehicle.thrusters, vehicle.curves
        self._usual = self.voltage = vehicle.battery.voltage
        self._adopt()

    def set_voltage(self, voltage: float) -> None:
        self.voltage = as_voltage(voltage, self._usual)
        self._adopt()

    def commands(self, forces: Numbers, unit: str | None = None) -> Array:
        """Mirrored where the wiring is reversed. By default in each curve's unit, or else in N."""
        values = as_numbers("forces", forces, len(self._thrusters))
        if unit == "speed_share":
            most = [
                t.max_force if f > 0 else -t.min_force
                for t, f in zip(self._thrusters, values, strict=True)
            ]
            values = np.sign(values) * np.sqrt(np.abs(values) / np.fmax(most, 1e-12)).clip(max=1.0)
        if not self._curves or unit in ("newtons", "speed_share"):
            return np.where([t.reversed for t in self._thrusters], 0.0 - values, values)
        rows = zip(self._curves, self.sweeps, values.tolist(), self._thrusters, strict=True)
        return np.array([c.command(sweep, force, t.reversed, unit) for c, sweep, force, t in rows])

    def _adopt(self) -> None:
        shared = {curve: curve.at(self.voltage) for curve in {*self._curves}}
        self.sweeps = [shared[curve] for curve in self._curves]
        self.limits = np.array([(t.min_force, t.max_force) for t in self._thrusters]).T.copy()
        """The file's, cut to what the curves reach."""
        self.deadbands = np.array([t.deadband or 0.0 for t in self._thrusters])
        for i, sweep in enumerate(self.sweeps):
            self.limits[:, i] = np.clip(self.limits[:, i], *sweep.reach)
            if self._thrusters[i].deadband is None:
                self.deadbands[i] = sweep.deadband


def as_voltage(reading: float, usual: float | None) -> float:
    """Raises ValueError for a reading that cannot be this battery's."""
    voltage = as_number("the voltage", reading)
    if voltage <= 0.0 or (usual and not usual / 2 < voltage < 2 * usual):
        problem = f"the voltage is {voltage:g}, and battery.voltage is {usual}"
        raise ValueError(f"{problem}; check the sensor, or that key")
    return voltage
