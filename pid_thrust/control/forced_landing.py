"""The loops for a flyer that has lost thrust which it cannot do without."""

from math import copysign, hypot, sqrt

import numpy as np

from pid_thrust.control.reduced_attitude import Aim, ReducedAttitude
from pid_thrust.control.spin_predictor import SpinPredictor
from pid_thrust.control.vector import VectorPID
from pid_thrust.geometry import UP, ZERO, Vector, swing
from pid_thrust.model.actuators import Actuators
from pid_thrust.model.handicap import Handicap
from pid_thrust.model.model import Model, Trim
from pid_thrust.model.spin import SpinModel
from pid_thrust.records import Contact, Estimate, Feedback
from pid_thrust.signals import Wrench

_KP, _KI = (0.8, 0.8, 3.0), (0.2, 0.2, 2.5)
"""Of the velocity loop, in 1/s and 1/s². It is slow beside the spin, and so ignores the wobble."""
_MOST_LEAN = 0.25
"""In rad. It costs 3% of the lift."""
_STEERING = 0.1
"""Of the weight on the longest lever: the torque that can be spared to turn the axis of spin."""
_LEAST_LIFT, _MOST_LIFT, _BLIND_LIFT = 0.1, 1.3, 0.97
"""Of the weight."""
_SPIN = 1.5
"""In rad per time scale. Slower, a rotor with no opposite makes a wide wobble. Faster, the rotors'
lag leaves them little to steer with."""
_SINKING = 0.1
"""In m/s: a flyer that cannot brake is then off the ground, and keeps nothing back."""
_ENOUGH = 4
"""It takes this many one-way forces to set the lift and all three torques."""


class ForcedLanding:
    """A PI loop on velocity, which asks `ReducedAttitude` for a direction and a lift."""

    def __init__(self, model: Model, estimate: Estimate, feedback: Feedback, trim: Trim) -> None:
        self._model, self._handicap = model, Handicap.of(model)
        self._actuators = actuators = Actuators.of(model)
        spin = SpinModel(model.dynamics, actuators)
        self._attitude = ReducedAttitude(model, actuators, spin)
        forces = np.r_[feedback.forces, 0.0 * feedback.forces][actuators.columns]
        self._predictor = SpinPredictor(spin, estimate, forces)
        self._mass = model.dynamics.mass[model.capability.up_axis]
        self._gravity = gravity = model.dynamics.net_weight / self._mass
        level, low, high = (gravity * k for k in (_MOST_LEAN, _LEAST_LIFT - 1, _MOST_LIFT - 1))
        limits = (-level, -level, low), (level, level, high)
        self._velocity = VectorPID(_KP, _KI, output_limits=limits)
        self._velocity.trim = self._acceleration = trim.linear_world.limited(level)

    @property
    def body_rates(self) -> Vector:
        """For a flight controller that closes the rate loop."""
        return self._attitude.planned_rate

    def wrench(self, descent: float, estimate: Estimate, contact: Contact) -> Wrench:
        state, handicap, model = self._predictor.update(estimate), self._handicap, self._model
        spin = state.rate.dot(model.capability.up_body)
        wanted = self._wanted(descent, spin, estimate)
        lopsided = handicap.tips or (handicap.spins and len(self._actuators.lags) < _ENOUGH)
        fastest = _SPIN / self._attitude.time_scale * lopsided
        lift, can_brake = wanted.norm() * self._mass, not handicap.sinks or 0 < fastest < abs(spin)
        if contact.test_lift is not None:
            lift = contact.test_lift
        elif not can_brake and contact.climb < -_SINKING - contact.climb_noise:
            lift = _MOST_LIFT * model.dynamics.net_weight
        # No rotor gives more than the whole lift, or on the ground one would fight the tilt.
        aim = Aim(lift, copysign(fastest, handicap.spin_up or spin), most=lift)
        leaning = state._replace(attitude=swing(wanted.unit(), UP) * state.attitude)
        dt = estimate.tick or 1 / model.vehicle.odometry.rate
        commands = self._attitude.commands(dt, leaning, self._predictor.bias, aim)
        self._predictor.command(estimate.now, commands)
        return tuple(self._actuators.matrix.dot(commands).tolist())

    def _wanted(self, descent: float, spin: float, estimate: Estimate) -> Vector:
        """The acceleration that thrust should give, in the world frame."""
        odometry, motion, loop = estimate.odometry, estimate.motion, self._velocity
        if odometry.blind or 2 in odometry.contradicted:
            return UP * (_BLIND_LIFT * (self._gravity + max(loop.trim.z, 0.0)))
        if estimate.fresh:
            swinging = motion.rate_body.cross(self._model.dynamics.center_of_mass)
            error = UP * -descent - motion.velocity_world - motion.orientation @ swinging
            error = error.replacing(motion.unknown_velocity, ZERO)
            # It leans no further than it can come upright again by the time that it has stopped.
            level = error.horizontal()
            most = sqrt(self._precession(spin) * self._gravity * level.norm()) / _KP[0]
            self._acceleration = loop.respond(
                estimate.dt, level.limited(most) + error.vertical(), ZERO
            )
            if level.norm() > most:
                loop.fell_short(level)
        return self._acceleration + UP * self._gravity

    def _precession(self, spin: float) -> float:
        """In rad/s: how fast rotors that lag can turn the axis of this spin."""
        dynamics, actuators = self._model.dynamics, self._actuators
        lag = float(actuators.lags.max(initial=0.0))
        torque = _STEERING * dynamics.net_weight * actuators.arm / hypot(1.0, spin * lag)
        inertia = float(dynamics.per_axis[3 + self._model.capability.up_axis])
        return torque / (inertia * hypot(spin, 1 / self._attitude.time_scale))
