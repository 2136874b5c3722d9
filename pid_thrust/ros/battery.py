"""The supply voltage, from the `battery` topic."""

from collections.abc import Callable
from math import exp

from sensor_msgs.msg import BatteryState

from pid_thrust.ros.node import BaseNode
from pid_thrust.vehicle.curves.supply import as_voltage

_SMOOTHING = 1.0
"""In s. Thrust sags the battery, and making up for that at once would sag it further."""
_WORTH_ADOPTING = 0.005


class Battery:
    """When the topic falls silent, the last voltage stands."""

    def __init__(self, node: BaseNode, usual: float | None, adopt: Callable[[float], None]) -> None:
        self._node, self._usual, self._adopt = node, usual, adopt
        self._heard = self._adopted = 0.0
        self.voltage: float | None = None
        if usual is not None:
            node.listen(BatteryState, "battery", self._on_battery)

    def _on_battery(self, message: BatteryState) -> None:
        reading, now = as_voltage(message.voltage, self._usual), self._node.now()
        kept = exp((self._heard - now) / _SMOOTHING)
        self.voltage = reading + kept * ((self.voltage or reading) - reading)
        self._heard = now
        if abs(self.voltage - self._adopted) > _WORTH_ADOPTING * self.voltage:
            self._adopted = self.voltage
            self._adopt(self.voltage)
