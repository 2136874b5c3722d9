"""The observer stage: the state now and the disturbance, from late and noisy samples."""

from math import inf

import numpy as np

from pid_thrust.estimation.body_filter import BodyFilter, Diverged
from pid_thrust.estimation.flow import current_from
from pid_thrust.estimation.prediction import Body
from pid_thrust.estimation.thrust_history import ThrustHistory
from pid_thrust.geometry import ZERO, low_pass_share
from pid_thrust.model.model import Model, Trim
from pid_thrust.records import DISARMED, Demand, Estimate, Feedback, Odometry, Status

_SLOW_PERIOD = 0.2
"""In s: how often the bandwidths, the steady disturbance and the current are brought up to date."""
_STEADY = 1.0
"""In s: the time constant with which a disturbance comes to count as steady, or as a current."""


class Observer:
    """A disturbance observer with a delay predictor. docs/observer.md gives the method.

    The filter runs at the time of the samples. The thrust that has been commanded since then
    carries its state on to the present.
    """

    def __init__(self, model: Model) -> None:
        self._model, self._filter, self._history = model, BodyFilter(model), ThrustHistory(model)
        self._estimate, self._status = Estimate(), Status()
        self._steady, self._current, self._noise = Trim(), ZERO, np.zeros(12)
        self._slow_at, self._missing, self._restarts = -inf, (-1,), True
        self._finding = ""

    def configure(self, model: Model) -> None:
        self._restarts |= model.dynamics.center_of_mass != self._model.dynamics.center_of_mass
        self._model = self._filter.model = model

    def update(
        self, odometry: Odometry, status: Status, demand: Demand, feedback: Feedback
    ) -> Estimate:
        self._history.extend(odometry.now, feedback)
        if not odometry.fresh:
            return self._estimate._replace(odometry=odometry)
        sample, sampled, kalman = odometry.motion, odometry.sampled, self._filter
        was = self._status
        dt, thrust_before, thrust_since = self._history.cut(sampled)
        news = kalman.channels.news(sampled, sample)
        if odometry.now - self._slow_at >= _SLOW_PERIOD or kalman.channels.missing != self._missing:
            self._update_slowly(odometry.now)

        # What holds a vehicle on the ground or on a bench is no disturbance to fly against.
        if _is_held(status) or _is_held(was):
            self._steady = -demand.trim
        if was.mode == DISARMED != status.mode:
            self._history.restart(sampled)
            self._finding = ""
        restarts = self._restarts or odometry.resumed or (_is_held(was) and not _is_held(status))
        if restarts:
            kalman.restart(kalman.filled(sample), self._steady)
        else:
            try:
                kalman.update(dt, thrust_before, sample, news)
            except Diverged as error:
                kalman.restart(Body.of(sample, self._model.dynamics.center_of_mass), self._steady)
                if not _is_held(status):
                    self._finding = f"the observer diverged and was reset: {error}"
                restarts = True
        self._restarts, self._status = False, status

        vehicle, predictor, steady = self._model.vehicle, kalman.predictor, self._steady
        if not vehicle.observer.enabled:
            body, disturbance, steady = kalman.filled(sample), Trim(), Trim()
        elif restarts or _is_held(status):
            body, disturbance = kalman.filled(sample), steady
        else:
            body = predictor.after(odometry.now - sampled, *thrust_since)
            disturbance = predictor.disturbance
        if vehicle.output.level == "rates":  # The torque is a flight controller's, and unknown.
            seen = kalman.filled(sample)
            body = body._replace(attitude=seen.attitude, rate=seen.rate)
            disturbance, steady = Trim(disturbance.linear_world), Trim(steady.linear_world)
        center = self._model.dynamics.center_of_mass
        motion = body.motion(center, sample.unknown_position, kalman.blind)
        sensing = news, self._noise, kalman.kalman.covariance
        self._estimate = Estimate(
            odometry, motion, disturbance, steady, self._current, *sensing, self._finding
        )
        return self._estimate

    def _update_slowly(self, now: float) -> None:
        kalman, share = self._filter, low_pass_share(now - self._slow_at, _STEADY)
        self._slow_at, self._missing = now, kalman.channels.missing
        kalman.tune()
        self._noise = np.sqrt(kalman.meter.variances)
        if _is_held(self._status):
            return
        body, disturbance = kalman.predictor.body, kalman.predictor.disturbance
        self._steady = self._steady.toward(disturbance, share)
        if not kalman.blind:
            current = current_from(self._model, body, disturbance.linear_world)
            self._current = self._current.toward(current, share)


def _is_held(status: Status) -> bool:
    return status.grounded or status.mode == DISARMED
