"""The slow sensors: a DVL, a depth sensor and a GPS."""

from math import floor
from typing import NamedTuple

import numpy as np

from pid_thrust.config.plant import InstrumentOptions
from pid_thrust.geometry import Vector
from pid_thrust.plant.chance import normal


class Instrument:
    """Says when a sensor reads, and by how much the reading is wrong."""

    def __init__(self, options: InstrumentOptions, random: np.random.Generator) -> None:
        self._options, self._random = options, random
        self.fitted = options.rate > 0.0
        self.period = 1 / options.rate if self.fitted else 0.0
        self.variance = options.noise**2
        self.down_until = 0.0
        self._count = -1

    def error(self, t: float, in_reach: bool = True) -> Vector | None:
        """That of a new reading, or None if there is none."""
        options = self._options
        before, self._count = self._count, floor(t * options.rate + 1e-6)
        if not self.fitted or self._count == before:
            return None
        error, failed = normal(self._random) * options.noise, self._random.random()
        return error if in_reach and t >= self.down_until and failed >= options.dropouts else None


class Instruments(NamedTuple):
    dvl: Instrument
    depth: Instrument
    gps: Instrument

    def fixing(self, axis: int) -> Instrument:
        """The one that measures position along a world axis, if it is fitted."""
        return self.depth if axis == 2 and self.depth.fitted else self.gps


class Errors(NamedTuple):
    """Of the readings that are new in this step."""

    velocity_body: Vector | None
    position: list[float | None]
