"""Cuts the flight into windows, each with the motion at its ends and the thrust that acted."""

from collections import deque
from functools import cache
from math import dist, inf
from typing import NamedTuple

import numpy as np

from pid_thrust.geometry import ZERO, Rotation, clamp
from pid_thrust.model.model import Model
from pid_thrust.records import ATTITUDE, POSITION, RATE, VELOCITY, Estimate, Feedback
from pid_thrust.signals import Array, Motion
from pid_thrust.vehicle.layout import effective_axes, shares_of, wrench_matrix
from pid_thrust.vehicle.supply import Supply

_ARRIVED, _NOTICEABLE = 0.95, 0.01
"""A window lasts this many latencies, and until one thruster can add that many m/s."""
_SHORTEST, _LONGEST = 0.04, 0.6
"""In s."""
_STRETCH = 6
"""While the twist stays as it is, a window may last this many times as long."""
_STIR, _STIR_SIGMAS = 0.05, 6.0
"""The twist has changed once it is as far off as this share of a thruster's strength would take it
in one window, and by that many standard deviations of the noise."""
_PATIENCE = 0.25
"""In s: how long a window may be kept open for a slow sensor's next reading."""
_LEAST_NOISE = 1e-4
"""In m/s and rad/s."""
_LONGEST_HISTORY = 10_000
"""In steps. It only grows while no sample comes."""


class Sample(NamedTuple):
    time: float
    height: float
    attitude: Rotation
    twist: Array
    """Of the centre of mass, in the body frame."""
    measured: Array
    """For each of the twist's six numbers, 1 if thrust acts on it and a sensor gave it, else 0."""
    noise: Array
    """Their standard deviations."""


class Window(NamedTuple):
    start: Sample
    end: Sample
    forces: Array
    """The mean of the commands, as delay and lag would have let them act."""
    rise: Array
    """How much those lagged commands changed from start to end."""
    matrix: Array
    """The wrench per newton of each."""

    @property
    def duration(self) -> float:
        return self.end.time - self.start.time


def window_length(model: Model) -> float:
    """In s: long enough for a change of thrust to show in the odometry."""
    vehicle, capability = model.vehicle, model.capability
    latency = vehicle.odometry.delay + capability.lag[list(capability.driven)].max(initial=0.0)
    strongest = max(thruster.strength for thruster in vehicle.thrusters)
    enough = max(_ARRIVED * float(latency), _NOTICEABLE * min(model.dynamics.mass) / strongest)
    return clamp(enough, _SHORTEST, _LONGEST)


class Sampler:
    """Works on raw samples, since the observer's motion leans on the model and so hides a fault.

    To save time, a window in which nothing happens is left open (send-on-delta sampling).
    """

    def __init__(self, model: Model, length: float | None = None) -> None:
        vehicle, length = model.vehicle, length or window_length(model)
        self._length = length - 0.5 / vehicle.odometry.rate
        self._slack = (_STRETCH - 1) * length
        strengths = [thruster.strength for thruster in vehicle.thrusters]
        effects = wrench_matrix(vehicle.thrusters, model.dynamics.center_of_mass) * strengths
        stirs = _STIR * length * effects / model.dynamics.per_axis[:, None]
        self._least_stirs = np.linalg.norm(stirs.reshape(2, 3, -1), axis=1).mean(axis=1).tolist()
        shares = shares_of(vehicle.thrusters, model.dynamics.center_of_mass, [1.0] * len(strengths))
        self._ignored = tuple({*range(6)} - {*effective_axes(shares, model.dynamics)})
        self._lags = np.array([max(t.time_constant, 1e-9) for t in vehicle.thrusters])
        widths = Supply(vehicle).deadbands
        self._deadbands = widths + 1e-30 if widths.any() else None
        self.configure(model)
        self.restart()

    def configure(self, model: Model) -> None:
        self._center = model.dynamics.center_of_mass

    def restart(self) -> None:
        self._commands: deque[Feedback] = deque(maxlen=_LONGEST_HISTORY)
        self._due, self._stirs = -inf, [0.0, 0.0]
        self._raw: tuple[float, Motion] | None = None
        self._start: Sample | None = None
        self._lagged: Array | None = None

    def update(self, estimate: Estimate, feedback: Feedback, urgent: bool) -> Window | None:
        """The window that ends in this step, if one does. If `urgent`, none is left open."""
        self._commands.append(feedback)
        odometry, before = estimate.odometry, self._raw
        raw, overdue = odometry.motion, odometry.now - self._due
        if overdue < 0.0 or not odometry.fresh:
            return None
        may_wait = self._start is not None and overdue < self._slack and not urgent
        if before and may_wait and not self._stirred(before[1], raw):
            return None
        twistless = raw.velocity_body == ZERO
        waiting = not estimate.news[(POSITION if twistless else VELOCITY).start]
        if waiting and not raw.unknown_velocity and overdue < _PATIENCE:
            return None
        self._due, self._raw = odometry.now + self._length, (odometry.sampled, raw)
        if before is None or odometry.sampled <= before[0]:
            self._start = None
            return None
        start, end = self._start, self._sample(estimate, *before)
        noise = end.noise.tolist()
        self._start, loudest = end, (_STIR_SIGMAS * max(noise[:3]), _STIR_SIGMAS * max(noise[3:]))
        self._stirs = [*map(max, self._least_stirs, loudest)]
        if start is None or end.time <= start.time:
            return None
        return Window(start, end, *self._thrust(start.time, end.time))

    def _stirred(self, before: Motion, raw: Motion) -> bool:
        return (
            dist(raw.rate_body, before.rate_body) > self._stirs[1]
            or dist(raw.velocity_body, before.velocity_body) > self._stirs[0]
            or raw.rate_body == ZERO  # With no twist given, there is no telling.
        )

    def _sample(self, estimate: Estimate, then: float, earlier: Motion) -> Sample:
        raw, time, noise = estimate.odometry.motion, estimate.odometry.sampled, estimate.noise
        attitude, velocity, rate = raw.orientation, raw.velocity_body, raw.rate_body
        blind, deviations = raw.unknown_velocity, noise[VELOCITY.start : RATE.stop]
        if velocity == ZERO and raw.position != earlier.position and not blind:
            # A source with no twist. The change of pose gives the twist of half a window ago.
            span, attitude = time - then, earlier.orientation.toward(attitude, 0.5)
            velocity = attitude.inverse() @ (raw.position - earlier.position) / span
            rate = attitude.inverse() @ earlier.orientation.turn_to(raw.orientation) / span
            deviations = noise[POSITION.start : ATTITUDE.stop] * (2**0.5 / span)
            time, blind = time - span / 2, (0, 1, 2) if raw.unknown_position else ()
        elif velocity == earlier.velocity_body and not estimate.news[VELOCITY].all():
            blind = (0, 1, 2)
        velocity = velocity.replacing(blind, estimate.motion.velocity_body)
        twist = np.array([*velocity + rate.cross(self._center), *rate])
        measured = _flags(blind + self._ignored)
        return Sample(time, raw.position.z, attitude, twist, measured, deviations + _LEAST_NOISE)

    def _thrust(self, start: float, end: float) -> tuple[Array, Array, Array]:
        """The first-order lag is solved exactly, for commands that are held between steps."""
        commands, lags = self._commands, self._lags
        acted, changes = [commands[0]], [start]
        while len(commands) > 1 and commands[1].time < end:
            commands.popleft()
            acted.append(commands[0])
            changes.append(max(commands[0].time, start))
        forces, ages = np.array([each.forces for each in acted]), end - np.array([*changes, end])
        if (widths := self._deadbands) is not None:  # A command goes to the nearer end of it.
            forces = np.where(np.abs(forces) < widths, widths * np.round(forces / widths), forces)
        left = np.exp(-ages[:, None] / lags)
        before = forces[0] if self._lagged is None else self._lagged
        self._lagged = before * left[0] + ((left[1:] - left[:-1]) * forces).sum(axis=0)
        rise = self._lagged - before
        impulse = (ages[:-1] - ages[1:]).dot(forces) - lags * rise
        return impulse / (end - start), rise, acted[len(acted) // 2].matrix


@cache
def _flags(unmeasured: tuple[int, ...]) -> Array:
    return np.array([float(axis not in unmeasured) for axis in range(6)])
