"""The sensors that gains are designed for: those of a log, of the file's plant, or typical ones."""

from math import comb, inf, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from pid_thrust.config.declaration import values_of
from pid_thrust.config.plant import PlantOptions
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.model.bandwidth import CLEAN, TYPICAL_NOISE, Sensor
from pid_thrust.signals import Array
from pid_thrust.sim.flight import SAMPLE, Flight

_KEYS = ("position_noise", "attitude_noise", "velocity_noise", "rate_noise")
TYPICAL = dict(zip(_KEYS, TYPICAL_NOISE, strict=True))
"""As keys of the section `plant`, with news in every sample."""
_HELD = 1.5
"""In periods of the odometry: a sensor that takes longer is held between its readings."""
_FEWEST_READINGS, _MOST_ROWS = 20, 30_000
"""The first give the noise roughly, and more than the second add nothing."""
_ORDER = 5
"""Of the differences. Motion at a tenth of a sensor's rate then counts for under 1% of its size."""
_MEDIAN_SIZE = 0.6745
"""Of a normal variable, in standard deviations."""


class Sensors(NamedTuple):
    """The parts of odometry that may each come at a rate of their own."""

    horizontal: Sensor
    height: Sensor
    attitude: Sensor
    velocity: Sensor
    rate: Sensor

    @classmethod
    def typical(cls, rate: float) -> "Sensors":
        position, *others = (Sensor(noise, 1 / rate) for noise in TYPICAL.values())
        return cls(position, position, *others)

    def of_axis(self, axis: int) -> tuple[Sensor, Sensor]:
        """For one of x to yaw: those of the outer loop and of the inner."""
        if axis > 2:
            return self.attitude, self.rate
        return self.height if axis == 2 else self.horizontal, self.velocity


class Conditions(NamedTuple):
    plant: Vehicle
    """The vehicle as it is simulated, with the sensors in its `plant` section."""
    source: str
    """Where those come from: log, plant or typical."""


def conditions(vehicle: Vehicle, log: Flight | None = None) -> Conditions:
    """A log of a simulator's true state has no noise, and so says nothing of the sensors."""
    if log is not None and not _are_clean(sensors := measure(log)):
        # The rest of the section is a guess at how the file is wrong, which the log has settled.
        defaults = values_of(PlantOptions(), "plant.")
        cleared = {key: defaults[key] for key in vehicle.given if key in defaults}
        period = float(np.median(np.diff(log.times)))
        return Conditions(vehicle.overlaid(cleared, {"plant": _simulating(sensors, period)}), "log")
    keys, perfect = (*TYPICAL, "twist", "dvl", "depth", "gps"), PlantOptions()
    if any(getattr(vehicle.plant, key) != getattr(perfect, key) for key in keys):
        return Conditions(vehicle, "plant")
    return Conditions(vehicle.overlaid({"plant": TYPICAL}), "typical")


def measure(flight: Flight) -> Sensors:
    """The noise and the period of each part of the odometry, in motion or at rest."""
    samples = flight.extras.get(SAMPLE, flight.states[:, 1:])
    (rows,) = np.nonzero(np.isfinite(samples).all(axis=1) & samples[:, 3:7].any(axis=1))
    rows = rows[max(len(rows) - _MOST_ROWS, 0) // 2 :][:_MOST_ROWS]
    if len(rows) < _FEWEST_READINGS:
        return Sensors(*[Sensor()] * len(Sensors._fields))
    times, samples = flight.times[rows][1:], samples[rows]
    level, height, turned, speed, spin = np.split(np.diff(samples, axis=0), [2, 3, 7, 10], axis=1)
    attitudes = Rotation.from_quat(samples[:, 3:7])
    turns = (attitudes[:-1].inv() * attitudes[1:]).as_rotvec() * turned.any(axis=1, keepdims=True)
    parts, typical = (level, height, turns, speed, spin), Sensors.typical(1.0)
    return Sensors(*(_sensor(times, *pair) for pair in zip(parts, typical, strict=True)))


def _sensor(times: Array, changes: Array, typical: Sensor) -> Sensor:
    """A repeated value is an old reading. A high difference of the others keeps their white
    noise, and next to nothing of a smooth motion. Medians pass over what is not smooth."""
    news = changes.any(axis=1)
    if news.sum() < _FEWEST_READINGS:
        return Sensor()
    sizes = np.abs(np.diff(changes[news], _ORDER - 1, axis=0)[:, changes.any(axis=0)])
    gain = _MEDIAN_SIZE * sqrt(comb(2 * _ORDER, _ORDER))
    noise = float(np.median(np.median(sizes, axis=0))) / gain
    intervals = np.diff(times[news])
    period = float(intervals[intervals < 2.01 * np.median(intervals)].mean())  # Less dropouts.
    return Sensor(max(noise, CLEAN * typical.noise), period)


def _are_clean(sensors: Sensors) -> bool:
    pairs = zip(sensors, Sensors.typical(1.0), strict=True)
    return all(sensor.noise in (inf, CLEAN * typical.noise) for sensor, typical in pairs)


def _simulating(sensors: Sensors, period: float) -> dict[str, Any]:
    """Keys of the section `plant`. What the log lacks is typical, unless it is the whole twist."""
    known = Sensors(
        *(
            sensor if sensor.noise < inf else Sensor(typical.noise, period)
            for sensor, typical in zip(sensors, Sensors.typical(1.0), strict=True)
        )
    )
    keys: dict[str, Any] = {
        "attitude_noise": known.attitude.noise,
        "rate_noise": known.rate.noise,
        "twist": min(sensors.velocity.noise, sensors.rate.noise) < inf,
    }

    def instrument(sensor: Sensor) -> dict[str, float]:
        return {"rate": 1 / sensor.period, "noise": sensor.noise}

    if max(known.horizontal.period, known.height.period) > _HELD * period:
        keys |= {"gps": instrument(known.horizontal), "depth": instrument(known.height)}
    else:
        measured = [sensor.noise for sensor in sensors[:2] if sensor.noise < inf]
        keys["position_noise"] = max(measured, default=known.horizontal.noise)
    if known.velocity.period > _HELD * period:
        return keys | {"dvl": instrument(known.velocity)}
    return keys | {"velocity_noise": known.velocity.noise}
