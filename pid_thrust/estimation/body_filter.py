"""An error-state Kalman filter for a rigid body and the disturbance on it."""

from math import hypot
from typing import Any

import numpy as np

from pid_thrust.estimation.channels import Channels
from pid_thrust.estimation.drag import TYPICAL_DRAG, DragEstimator
from pid_thrust.estimation.innovations import ChangeDetector, NoiseMeter
from pid_thrust.estimation.kalman import DISTURBANCE, TWIST, KalmanFilter
from pid_thrust.estimation.prediction import Body, Predictor, munk_of_current
from pid_thrust.estimation.thrust_history import Thrust
from pid_thrust.geometry import IDENTITY, ZERO, Vector, by_turn
from pid_thrust.model.bandwidth import Sensor
from pid_thrust.model.model import Model, Trim
from pid_thrust.records import ATTITUDE, POSITION
from pid_thrust.signals import LARGEST, Array, Motion

_UNKNOWN = 1.0
"""The variance of what has not been measured, in m², m²/s² or rad²/s²."""
_STEEPEST = 0.5
"""The cosine of a tilt. Beyond it the vertical says little about the thrust."""
_LOST_ATTITUDE, _LAG = 1.0, 1.0
"""The filter has diverged if a sample is this many rad from its prediction, or further from it than
`failsafe.max_jump` and this many s of travel."""


class Diverged(Exception):
    """The filter's state is no longer of use, for the reason given."""


def wave_axes(model: Model) -> list[int]:
    return [axis for axis, loop in enumerate(model.gains.loops) if loop.observer.wave_period]


class BodyFilter:
    """Its state is that at the time of the last sample. Travel is in the world frame, and turning
    in the body's."""

    def __init__(self, model: Model) -> None:
        period, waves = 1 / model.vehicle.odometry.rate, model.vehicle.environment.wave_period
        self.model, self.channels, self.meter = model, Channels(period), NoiseMeter()
        self._kalman, self._changes = (
            KalmanFilter(period, wave_axes(model), waves),
            ChangeDetector(),
        )
        self.noise = np.zeros(12)
        """Each channel's standard deviation, as of the last `tune`."""
        self.has_waves = bool(wave_axes(model))
        self.predictor = Predictor(model.dynamics, Body(ZERO, IDENTITY, ZERO, ZERO), Trim())
        self.current = ZERO
        """The flow that the Munk moment is taken for, in the world frame."""
        self.drag, self.learns_drag = DragEstimator(), False
        self.blind: tuple[int, ...] = ()
        """The world's axes with neither a position nor a velocity."""
        self._unplaced: tuple[int, ...] = ()
        self._tuned_without: tuple[int, ...] = ()

    @property
    def covariance(self) -> Array:
        return self._kalman.covariance

    @property
    def needs_tuning(self) -> bool:
        """Whether a channel has come or gone since `tune`."""
        return self.channels.missing != self._tuned_without

    def tune(self) -> None:
        """Set the bandwidths from the noise and the rates that have been measured."""
        self.meter.measure()
        self._changes.accustom(self.meter.variances)
        self.noise = np.sqrt(self.meter.variances)
        missing, noises = self.channels.missing, self.noise.tolist()
        self._tuned_without = missing
        sensors = [
            Sensor() if channel in missing else Sensor(*pair)
            for channel, pair in enumerate(zip(noises, self.channels.intervals, strict=True))
        ]
        loops = enumerate(self.model.gains.loops)
        self._kalman.tune([loop.observer.noises(*sensors[i::TWIST]) for i, loop in loops])
        # A velocity is measured along the body's axes, and those of x and y turn with the heading.
        unplaced = [{0, 1} & {*missing}] * 2 + [{2} & {*missing}]
        self.blind = tuple(i for i in range(3) if unplaced[i] and TWIST + i in missing)

    def filled(self, sample: Motion) -> Body:
        """The sample as it is, with the filter's twist where it has none."""
        body = Body.of(sample, self.model.dynamics.center_of_mass)
        own, missing = self.predictor.body, self.channels.missing
        if axes := [axis for axis in range(3) if TWIST + axis in missing]:
            body = body._replace(velocity=body.velocity.replacing(axes, own.velocity))
        return body._replace(rate=own.rate) if TWIST + 3 in missing else body

    def restart(self, body: Body, disturbance: Trim) -> None:
        variances = self.meter.variances.copy()
        variances[[*self.channels.missing]] = _UNKNOWN
        waves = self._kalman.restart(variances, (*body.velocity, *body.rate)).tolist()
        body = body._replace(velocity=body.velocity - waves[:3], rate=body.rate - waves[3:])
        if self.model.capability.tilts:  # At speed, a drag that the file may lack acts at once.
            level = [DISTURBANCE, DISTURBANCE + 1]
            self.covariance[level, level] += (TYPICAL_DRAG * body.velocity.horizontal().norm()) ** 2
        self.meter.restart()
        self._changes = ChangeDetector()
        self.predictor = Predictor(self.model.dynamics, body, disturbance, self.current)

    def set_current(self, current: Vector) -> Vector:
        """Returns the angular disturbance that the new current explains, which the filter drops."""
        dynamics, body = self.model.dynamics, self.predictor.body
        before, after = (munk_of_current(dynamics, body, one) for one in (self.current, current))
        explained = dynamics.inverse_inertia @ (before - after)
        linear, angular = self.predictor.disturbance
        self.current = current
        self.predictor = Predictor(dynamics, body, Trim(linear, angular - explained), current)
        return explained

    def update(self, dt: float, thrust: Thrust, sample: Motion, news: Array) -> None:
        """`thrust` is the mean over the `dt` since the last sample. Raises Diverged."""
        dynamics, kalman, variances = self.model.dynamics, self._kalman, self.meter.variances
        body = self._anchored(self.predictor.after(dt, *thrust), sample)
        difference = np.array(body.error_of(sample, dynamics.center_of_mass))
        innovation = kalman.innovation(dt, difference)
        kalman.update_gain(dt, self._changes.firmness, news, variances)
        correction, moved = kalman.correct(innovation)
        self._check(innovation.tolist(), news, correction.tolist())

        parts: Any = correction.reshape(6, 3).tolist()
        shift, turn, speed, spin, push, twist = parts
        attitude = (body.attitude * by_turn(turn)).normalized()
        linear, angular = self.predictor.disturbance
        if self.model.capability.tilts:
            linear += (self._lean(body) - self._lean(self.predictor.body)) * linear.z
        if self.learns_drag:
            linear += self.drag.update(dt, body.velocity - self.predictor.body.velocity, push)
        body = Body(body.position + shift, attitude, body.velocity + speed, body.rate + spin)
        disturbance = Trim(linear + push, angular + twist)
        self.predictor = Predictor(dynamics, body, disturbance, self.current)

        travel, turning = self.model.gains.travel[0], self.model.gains.turning[0]
        cycles = dt * travel.observer.loop, dt * turning.observer.loop
        self._changes.update(innovation, news, variances, cycles)
        self.meter.record(innovation, news, moved)

    def _lean(self, body: Body) -> Vector:
        """The thrust's level part over its vertical one. A flyer's vertical disturbance is mostly a
        wrong mass or thrust, which leans as the thrust does."""
        axis = body.attitude @ self.model.capability.up_body
        return axis.horizontal() / max(axis.z, _STEEPEST)

    def _anchored(self, body: Body, sample: Motion) -> Body:
        """A position that comes back may have a new origin, so it starts from the sample."""
        unplaced, self._unplaced = self._unplaced + sample.unknown_position, sample.unknown_position
        if not unplaced:
            return body
        self._kalman.forget([*unplaced, *(TWIST + axis for axis in self.blind)], _UNKNOWN)
        self._kalman.forget([DISTURBANCE + axis for axis in self.blind], 0.0)
        seen = Body.of(sample, self.model.dynamics.center_of_mass).position
        return body._replace(position=body.position.replacing(unplaced, seen))

    def _check(self, errors: list[float], news: Array, correction: list[float]) -> None:
        if not hypot(*errors, *correction) < LARGEST:
            raise Diverged("its state had run away")
        furthest = self.model.vehicle.failsafe.max_jump + self.predictor.body.velocity.norm() * _LAG
        if (distance := hypot(*errors[POSITION])) > furthest and news[POSITION].any():
            raise Diverged(f"it was {distance:.3g} m from the odometry")
        if (angle := hypot(*errors[ATTITUDE])) > _LOST_ATTITUDE and news[ATTITUDE].any():
            raise Diverged(f"it was {angle:.3g} rad from the odometry")
