"""The observer on one axis as a linear filter: the steady-state (Kalman-Bucy) one."""

from dataclasses import dataclass
from functools import lru_cache
from math import tau
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_continuous_are

from pid_thrust.model.bandwidth import Bandwidths, ProcessNoise, Sensor, wave_oscillator
from pid_thrust.signals import Array

Complex = NDArray[Any]


@dataclass(frozen=True)
class LinearObserver:
    bandwidths: Bandwidths
    lag: float
    delay: float
    hold: float
    """What it knows of: the thrusters' lag, the odometry's delay, and half a command's period."""

    def response(
        self, s: Complex, damping: float, sensors: tuple[Sensor, Sensor], firm: bool
    ) -> Complex:
        """A transfer matrix, with a last index for `s`.

        Its rows are the position, the velocity and the disturbance now. Its columns are the
        measured position and velocity, and the acceleration that the thrust is believed to give.
        """
        return _response(self, s.tobytes(), damping, sensors, firm)


@lru_cache(maxsize=64)  # An optimiser asks for the same few, whatever gains it tries.
def _response(
    observer: LinearObserver,
    points: bytes,
    damping: float,
    sensors: tuple[Sensor, Sensor],
    firm: bool,
) -> Complex:
    s, delay = np.frombuffer(points, complex), observer.delay
    noise = observer.bandwidths.noises(*sensors)[firm]
    poles, left, inputs = _modes(noise, sensors, damping, observer.bandwidths.wave_period)
    ahead = np.array([[1.0, delay, delay**2 / 2], [0.0, 1.0, delay], [0, 0, 1]])
    ahead[:2, 1] -= damping * ahead[:2, 2]
    states = np.einsum("ij,wj,jk->ikw", ahead @ left, 1 / (s[:, None] - poles), inputs)
    late = np.exp(-s * delay)
    states[:, 2] = states[:, 2] * late + np.outer([delay / 2, 1.0, 0.0], (1 - late) / s)
    return np.ascontiguousarray(states)


def _modes(
    noise: ProcessNoise, sensors: tuple[Sensor, Sensor], damping: float, wave_period: float | None
) -> tuple[Complex, Complex, Complex]:
    """The filter, diagonalised: its poles, and the ways out of and into its modes."""
    size = 5 if wave_period else 3
    slopes, seen = np.zeros((size, size)), np.eye(2, size) + np.eye(2, size, k=3)
    slopes[:3, :3] = np.eye(3, k=1)
    if wave_period:
        slopes[3:, 3:] = wave_oscillator(tau / wave_period)
    process = np.diag([*noise[:3], 0.0, noise.wave][:size]) / noise.velocity
    densities: Array = np.minimum([sensor.density for sensor in sensors], 1e3) / noise.velocity
    gain = solve_continuous_are(slopes.T, seen.T, process, np.diag(densities)) @ seen.T / densities
    slopes[1, 1] = -damping
    poles, modes = np.linalg.eig(slopes - gain @ seen)
    return poles, modes[:3], np.linalg.solve(modes, np.c_[gain, np.eye(size)[1]])
