"""Control of the direction of thrust alone, for a flyer that has given up its heading."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.linalg import expm
from scipy.optimize import nnls

from pid_thrust.geometry import BASIS, ZERO, Triple, Vector
from pid_thrust.model.actuators import Actuators
from pid_thrust.model.model import Model
from pid_thrust.model.spin import Spin, SpinModel
from pid_thrust.signals import Array

_NODES = 16
_STEP, _STEP_TURN = 0.6, 1.0
"""From one period, the plan's steps double up to this many time scales, or this many rad."""
_TILT, _WOBBLE, _SPIN, _ACROSS, _LIFT = slice(0, 3), slice(3, 6), 6, slice(7, 10), 10
"""The errors at each node: in rad, in rad per time scale, and in weights."""
_WEIGHTS = np.array([1.0] * 6 + [0.3] + [1.0] * 3 + [2.0])
_STIFFENING = 0.5
"""Per rad per time scale of spin: how much more a tilt counts, since it is slower to mend."""
_EFFORT, _CHANGE = 0.05, 0.7
"""The weights of a command, and of its change from the last plan (Levenberg's damping)."""
_RATE_NODE = 3
"""The node whose rate is sent to a flight controller, which takes about as long to reach it."""


class Aim(NamedTuple):
    lift: float
    """In N, along the z axis of the frame that the attitude is given in."""
    spin: float
    most: float
    """The greatest command for any one actuator."""


class ReducedAttitude:
    """Nonlinear model-predictive control by real-time iteration: one Gauss-Newton step a period.

    The state is the wanted direction seen from the body, the rate, and the lagging forces. A rotor
    whose opposite has died tilts the body one way only. A plan sees that the spin will carry it
    round to where it is needed, and that a fast spin turns its steady thrust into a slight wobble.
    """

    def __init__(self, model: Model, actuators: Actuators, spin: SpinModel) -> None:
        dynamics, capability = model.dynamics, model.capability
        self._spin, self._actuators, self._weight = spin, actuators, dynamics.net_weight
        self._up, count = np.array(capability.up_body), len(spin.lags)
        tilting = max(dynamics.per_axis[3 + axis] for axis in capability.level_axes)
        self.time_scale = sqrt(tilting / (self._weight * actuators.arm))
        """In s: the weight on the longest lever would turn the body by half a radian in it."""
        self._constant, self._slopes = _jacobian(spin)
        across = np.eye(3) - np.outer(self._up, self._up)
        self._outputs = outputs = np.zeros((len(_WEIGHTS), 6 + count))
        outputs[_TILT, :3], outputs[_WOBBLE, 3:6] = np.eye(3), self.time_scale * across
        outputs[_SPIN, 3:6] = self.time_scale * self._up
        outputs[_ACROSS, 6:] = across @ actuators.matrix[:3] / self._weight
        # From any other first guess, the nearest optimum may be a somersault.
        self._times, self._plan = np.zeros(1), actuators.level_forces(model)[None]
        self.planned_rate = ZERO

    def commands(self, dt: float, state: Spin, bias: Vector, aim: Aim) -> Array:
        """For each actuator. `dt` is the period, and `bias` an angular acceleration to expect."""
        if not self._plan.size:
            return state.forces
        longest = min(_STEP * self.time_scale, _STEP_TURN / (state.rate.norm() or 1e-9))
        steps = np.minimum(dt * 2.0 ** np.arange(_NODES), max(longest, dt))
        times, (low, high) = np.cumsum(steps) - steps / 2, self._actuators.limits
        high = np.clip(aim.most, low, high)
        plan = np.transpose([np.interp(times + dt, self._times, own) for own in self._plan.T])
        plan, path = plan.clip(low, high), [state]
        for commands, step in zip(plan, steps.tolist(), strict=True):
            path.append(self._spin.advance(path[-1], commands, bias, step))
        states = np.array([[*at.attitude.vertical(), *at.rate, *at.forces.tolist()] for at in path])

        # Least squares on the change of plan, in weights. A node counts as its step is long.
        errors, outputs = self._errors(states[1:], aim)
        lengths = steps / steps[-1]
        weights = np.outer(np.sqrt(lengths), self._weights(state))
        effects = self._effects(states, steps) * self._weight
        slopes = outputs @ effects * weights[..., None]
        slopes, lengths = slopes.reshape(-1, plan.size), np.repeat(lengths, plan.shape[1])
        hessian = slopes.T.dot(slopes) + np.diag((_CHANGE**2 + _EFFORT**2) * lengths)
        # A tilt costs lift only to second order. Unless that counts, the plans swing to and fro.
        lacking = np.maximum(-errors[:, _LIFT], 0.0) * (errors[:, _LIFT] + aim.lift / self._weight)
        bends = effects[:, :3] * (np.sqrt(lacking.clip(0.0)) * weights[:, _LIFT])[:, None, None]
        hessian += (bends := bends.reshape(-1, plan.size)).T.dot(bends)
        effort = _EFFORT**2 * lengths * plan.ravel() / self._weight
        gradient = (errors * weights).ravel().dot(slopes) + effort
        upper, lower = (((end - plan) / self._weight).ravel() for end in (high, low))
        if (change := _least_within(hessian, gradient, lower, upper)) is not None:
            plan = (plan + self._weight * change.reshape(plan.shape)).clip(low, high)
        self._times, self._plan, self.planned_rate = times, plan, path[_RATE_NODE].rate
        return plan[0]

    def _weights(self, state: Spin) -> Array:
        """At a fast spin the wobble does no harm."""
        spin, weights = abs(self._up.dot(state.rate)) * self.time_scale, _WEIGHTS.copy()
        weights[_TILT] *= 1 + _STIFFENING * spin
        weights[_WOBBLE] /= 1 + spin
        return weights

    def _errors(self, states: Array, aim: Aim) -> tuple[Array, Array]:
        """At each node, with their derivatives by its state."""
        per_newton = self._actuators.matrix[:3] / self._weight
        directions, pushes = states[:, :3], states[:, 6:].dot(per_newton.T)
        errors, outputs = states.dot(self._outputs.T), np.tile(self._outputs, (_NODES, 1, 1))
        errors[:, _TILT] -= self._up
        errors[:, _SPIN] -= self.time_scale * aim.spin
        errors[:, _LIFT] = (directions * pushes).sum(axis=1) - aim.lift / self._weight
        outputs[:, _LIFT, :3], outputs[:, _LIFT, 6:] = pushes, directions.dot(per_newton)
        return errors, outputs

    def _effects(self, states: Array, steps: Array) -> Array:
        """The derivative of each node's state by all of the plan's commands."""
        size, count = states.shape[1], self._plan.shape[1]
        midway = (states[1:, :6] + states[:-1, :6]) / 2
        jacobians = self._constant + np.tensordot(midway, self._slopes, 1)
        effects = np.zeros((_NODES + 1, size, _NODES * count))
        for k, transition in enumerate(expm(jacobians * steps[:, None, None])[:, :size]):
            effects[k + 1] = transition[:, :size].dot(effects[k])
            effects[k + 1, :, k * count : (k + 1) * count] = transition[:, size:]
        return effects[1:]


def _least_within(hessian: Array, gradient: Array, lower: Array, upper: Array) -> Array | None:
    """A quadratic's minimum in a box, as Lawson and Hanson's least-distance problem."""
    try:
        root = np.linalg.inv(np.linalg.cholesky(hessian))
        free = -root.dot(gradient).dot(root)
        sides = np.vstack([np.hstack([root, -root]), np.r_[lower - free, free - upper]])
        last = np.eye(len(sides))[-1]
        residual = sides.dot(nnls(sides, last)[0]) - last
    except (RuntimeError, ValueError):  # From a state so wild that the numbers mean nothing.
        return None
    return free - residual[:-1].dot(root) / residual[-1] if residual[-1] < 0.0 else None


def _jacobian(spin: SpinModel) -> tuple[Array, Array]:
    """Of the state and the commands: a constant, and its slopes by the direction and the rate."""
    inertia, inverse = np.array(spin.dynamics.inertia), np.array(spin.dynamics.inverse_inertia)
    forces, size = slice(6, 6 + len(spin.lags)), 6 + 2 * len(spin.lags)
    constant, slopes = np.zeros((size, size)), np.zeros((6, size, size))
    constant[3:6, forces] = spin.turning
    constant[forces, 6:] = np.kron([-1, 1], np.diag(1 / spin.lags))
    for i, axis in enumerate(BASIS):
        slopes[i, :3, 3:6], slopes[3 + i, :3, :3] = _skew(axis), -_skew(axis)
        slopes[3 + i, 3:6, 3:6] = inverse @ (_skew(inertia[i]) - _skew(axis) @ inertia)
    return constant, slopes


def _skew(vector: Triple) -> Array:
    """The matrix of the cross product with this vector."""
    return np.cross(np.eye(3), vector)
