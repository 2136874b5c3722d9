"""Near the water's surface a sound thruster may draw air, and give nothing for a while."""

import numpy as np

from pid_thrust.config.rules import DENSE
from pid_thrust.diagnosis.windows import Window
from pid_thrust.model.model import Model
from pid_thrust.signals import Array

_CALM_REACH, _ROUGH_REACH = 0.7, 2.5
"""In the vehicle's radii: the depth down to which air may be drawn, in still water and in waves."""
_WAVES = 2.0
"""The filter's roughness above which there may be waves."""
_LEVEL = 0.1
"""In the vehicle's radii: two thrusters whose heights differ by less draw about as much air."""
_BRIEFLY = 0.3
"""Air for less than this share of a probe cannot make a thruster seem to have failed."""


class Surface:
    """It is taken to be at `failsafe.surface_height`, until the vehicle has been well above it."""

    def __init__(self, model: Model) -> None:
        vehicle = model.vehicle
        self._places = np.array([thruster.position for thruster in vehicle.thrusters])
        self._radius = float(np.linalg.norm(self._places, axis=1).max())
        self._exists = vehicle.environment.fluid_density > DENSE and not vehicle.body.planar
        self._level = vehicle.failsafe.surface_height
        self.restart()

    def restart(self) -> None:
        self._heights: list[Array] = []

    def near(self, window: Window) -> bool:
        height, reach = window.end.height - self._level, _ROUGH_REACH * self._radius
        self._exists &= height < 2 * reach
        return self._exists and height > -reach

    def note(self, window: Window) -> None:
        """Keep each thruster's height, in a window of a probe."""
        above_origin = self._places @ window.end.attitude.vertical()
        self._heights.append((window.end.height - self._level + above_origin) / self._radius)

    def excuses(self, suspect: int, witness: int | None, roughness: float) -> bool:
        """Whether the suspect may have been drawing air while its witness was not."""
        heights = np.array(self._heights).T
        exposed = heights[suspect] > -(_ROUGH_REACH if roughness > _WAVES else _CALM_REACH)
        if witness is not None:
            exposed &= heights[suspect] - heights[witness] > _LEVEL
        return self._exists and exposed.mean() > _BRIEFLY
