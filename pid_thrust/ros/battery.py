"""The supply's voltage and charge, from the `battery` topic."""

from collections.abc import Callable
from math import exp, inf

from sensor_msgs.msg import BatteryState

from pid_thrust.ros.node import BaseNode
from pid_thrust.vehicle.supply import as_voltage

_SMOOTHING = 1.0
"""In s. Thrust sags the battery, and making up for that at once would sag it further."""
_WORTH_ADOPTING = 0.005


class Battery:
    """When the topic falls silent, the last voltage stands."""

    def __init__(
        self,
        node: BaseNode,
        usual: float | None,
        adopt: Callable[[float], None],
        report: Callable[[float | None, float | None], None] | None = None,
    ) -> None:
        """`adopt` is given the smoothed voltage, and `report` each voltage and charge."""
        self._node, self._usual, self._adopt, self._report = node, usual, adopt, report
        self.heard, self._adopted = -inf, 0.0
        self.voltage: float | None = None
        if usual is not None or report is not None:
            node.listen(BatteryState, "battery", self._on_battery)

    def _on_battery(self, message: BatteryState) -> None:
        before, self.heard = self.heard, self._node.now()
        if self._report is not None:
            # Drivers give NaN or zero for what they do not measure, and some give per cent.
            volts, charge = (
                x if 0.0 < x < 1e4 else None for x in (message.voltage, message.percentage)
            )
            self._report(volts, charge / 100 if charge and charge > 1.5 else charge)
        if self._usual is not None:
            self._smooth(as_voltage(message.voltage, self._usual), self.heard - before)

    def _smooth(self, reading: float, dt: float) -> None:
        kept = exp(-dt / _SMOOTHING)
        self.voltage = reading + kept * ((self.voltage or reading) - reading)
        if abs(self.voltage - self._adopted) > _WORTH_ADOPTING * self.voltage:
            self._adopted = self.voltage
            self._adopt(self.voltage)
