"""Detects motion that keeps contradicting the thrust. docs/sensors.md gives the reasoning."""

from math import acos, degrees, radians
from typing import NamedTuple

import numpy as np

from pid_thrust.geometry import ZERO, Rotation, Vector, clamp, low_pass_share
from pid_thrust.model.model import Model
from pid_thrust.monitors.first_climb import FirstClimbCheck
from pid_thrust.records import Demand, Odometry
from pid_thrust.signals import Array, Motion

_WINDOW, _SHORTEST, _LONGEST = 0.5, 0.15, 0.5
"""Motion is averaged over this many time constants of the velocity loop, within these many s."""
_WAVE = 0.25
"""Of the wave period: the shortest window in waves, which puts them above the pass band."""
_BAND, _MEMORY = 4, 20
"""In windows: the time constant at both edges of the pass band, and that with which evidence
fades. Under the band lies a steady push, and over it noise."""
_BETTER = 8.0
"""A turn explains the motion if it leaves this many times less variance unexplained than none. A
push that happens to come with a move seldom has the move's shape so closely."""
_LEAST_GAIN, _MOST_GAIN = 0.4, 2.0
"""Motion that is the thrust's doing is between these multiples of what the model says."""
_ANY, _UPRIGHT = np.ones((3, 3)), np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1]])
_FLAT = np.array([[1, 1, 0], [1, 1, 0], [0, 0, 0]])
"""Which of the world's axes a wrong frame may mix. Gravity shows the vertical, so there z can only
be inverted. A flyer is also judged without z, where a wrong weight would hide a wrong compass."""
_TIMING = 0.25
"""In windows: a lead that is too short to resolve."""
_EXCITED = 0.1
"""Of the acceleration that spare thrust can keep up for a window: the least that is evidence."""
_ASKEW, _MARGIN, _DIVERGENT = radians(25), radians(45), radians(90)
"""A wrong file can turn motion from thrust by the first. A turn costs the loops as much phase
margin, and the default gains have the second. Past the third, no gains would do."""
_ASTRAY, _LASTING = 0.4, 5
"""Control is lost once the velocity loop has asked for this fraction of the spare thrust, to take
out its error, for this many windows."""
_CONFIRMED = 3
"""In windows: for so long a single one has a part in the accelerations."""


class Misalignment(NamedTuple):
    angle: float
    lead: float
    """In s: how much sooner the motion came than the model says."""
    axes: tuple[int, ...]
    """Those of the world along which thrust does not act as it should."""


class OpenLoopModel:
    """The velocity through the fluid that thrust alone would give, at the measured attitude.

    No measured velocity enters it, so a wrong one cannot spoil its drag. A steady current or push
    only offsets it.
    """

    def __init__(self) -> None:
        self.velocity_world = ZERO

    def advance(self, model: Model, motion: Motion, thrust_body: Vector, dt: float) -> None:
        dynamics, attitude = model.dynamics, motion.orientation
        flow = attitude.inverse() @ self.velocity_world
        load, _ = dynamics.load(motion.vertical_body, flow, motion.rate_body)
        (x, y, z), mass = thrust_body - load, dynamics.mass
        drag_rate, _ = dynamics.drag_rates(flow, ZERO)
        step = dt / (1 + drag_rate * dt / 2)  # Implicit in the drag, and so stable for any dt.
        self.velocity_world += attitude @ Vector(x / mass.x, y / mass.y, z / mass.z) * step

    def turn(self, rotation: Rotation) -> None:
        self.velocity_world = rotation @ self.velocity_world


class AlignmentFit:
    """Fits the rotation or reflection that takes the predicted acceleration into the measured one.

    That is the orthogonal Procrustes problem. Its solution comes from the singular values of the
    two signals' cross-covariance. Both pass the same band-pass filter first.
    """

    def __init__(self) -> None:
        self._covariance = np.zeros((9, 9))
        """Of the measured acceleration, the predicted one, and the latter's rate of change."""
        self.interrupt()

    def interrupt(self) -> None:
        """The next window does not follow on from the last."""
        self._means: list[tuple[float, Array]] = []
        self._steady, self._passed = np.zeros(6), np.zeros(6)

    def add(self, time: float, places: Array) -> None:
        """The means over a window: of the time, and of the measured and the predicted position."""
        self._means = [*self._means[-2:], (time, places)]
        if len(self._means) < 3:
            return
        (t0, p0), (t1, p1), (t2, p2) = self._means
        acceleration = 2 * ((p2 - p1) / (t2 - t1) - (p1 - p0) / (t1 - t0)) / (t2 - t0)
        change = acceleration - self._steady
        before, self._passed = self._passed, self._passed + (change - self._passed) / _BAND
        self._steady += change / _BAND
        signals = np.r_[(before + self._passed) / 2, (self._passed - before)[3:] / (t2 - t1)]
        self._covariance += np.outer(signals, signals) - self._covariance / _MEMORY

    def misalignment(self, least: float, mixing: Array) -> Misalignment | None:
        """None unless thrust has given an acceleration of `least`, and the motion matches it."""
        covariance = self._covariance * np.tile(mixing, (3, 3))
        measured, predicted, jerk = covariance.diagonal().reshape(3, 3).sum(axis=1).tolist()
        if predicted <= least**2:
            return None
        cross = covariance[:3, 3:6]
        left, singular, right = np.linalg.svd(cross)
        best, straight = float(singular.sum()), float(cross.trace())
        turned, unturned = (measured - max(c, 0.0) ** 2 / predicted for c in (best, straight))
        if not (_BETTER * turned < unturned and _LEAST_GAIN < best / predicted < _MOST_GAIN):
            return None
        # Least squares, on: measured = gain * rotation @ (predicted + lead * jerk).
        with_jerk = float((left @ right * covariance[:3, 6:]).sum())
        overlap = float(covariance[3:6, 6:].trace())
        if (gain := best * jerk - with_jerk * overlap) <= 0.0:
            return None
        lead = (with_jerk * predicted - best * overlap) / gain
        inverted = -cross[2, 2] > _LEAST_GAIN * max(covariance[5, 5], least**2)
        angle = acos(clamp(straight / best, -1.0, 1.0))
        return Misalignment(angle, lead, (0, 1, 2)[: 2 + inverted])


class RunawayDetector:
    """The motion follows every change of thrust, in a direction that the loops cannot bear.

    Under a push that overpowers it a vehicle also moves against its thrust. But there the motion
    comes first, and the thrust answers it.
    """

    def __init__(self, model: Model) -> None:
        self.configure(model)
        self.restart()

    def configure(self, model: Model) -> None:
        self._model, vehicle = model, model.vehicle
        capability, dynamics = model.capability, model.dynamics
        axes, loops = capability.level_axes, model.gains.travel[:2]
        if not capability.moves_level:
            axes, loops = [capability.up_axis], model.gains.travel[2:]  # It can only climb or sink.
        gain = max(loops[0].inner.kp, 1e-9)
        waves = 0.0 if dynamics.flies else _WAVE * (vehicle.environment.wave_period or 0.0)
        self._window = max(
            clamp(_WINDOW / gain, _SHORTEST, _LONGEST), 1 / vehicle.odometry.rate, waves
        )
        # The achieved wrench is for the steering angles as they are, so their lag is left out.
        slowest = max(thruster.time_constant for thruster in vehicle.thrusters)
        self._latency = vehicle.odometry.delay + min(float(capability.lag[:3].max()), slowest)
        spare = max(loop.acceleration for loop in loops)
        self._astray = _ASTRAY * spare / gain
        # Across an axis that is not driven the velocity loop has no error to show.
        watched = capability.tilts or all(axis in capability.driven for axis in axes)
        self._mixings = [_ANY] if model.weightless else [_UPRIGHT] + [_FLAT] * dynamics.flies
        self._bearable = _DIVERGENT if watched else _MARGIN
        fastest = max(dynamics.speed_at(axis, spare * dynamics.mass[axis]) for axis in axes)
        self._least = _EXCITED * min(spare, fastest / self._window)

    def restart(self) -> None:
        self._open_loop, self._fit = OpenLoopModel(), AlignmentFit()
        self.stand(taking_off=False)
        self._last: Motion | None = None
        self._thrust = self._measured = self._predicted = ZERO
        self._unseen: tuple[int, ...] = ()
        self._lost_for = self._askew_for = 0
        self._begin_window()
        self.alarm = ""
        """Set while the vehicle is running away."""
        self.axes: tuple[int, ...] = ()
        """The world's axes along which it has done so since `restart`."""

    def stand(self, taking_off: bool) -> None:
        """A step on the ground, or disarmed."""
        self._first_climb = FirstClimbCheck(taking_off)

    @property
    def running(self) -> bool:
        return self._last is not None

    def update(self, odometry: Odometry, demand: Demand, achieved: Array) -> None:
        share = low_pass_share(odometry.tick, self._latency) if self.running else 1.0
        self._thrust = self._thrust.toward(achieved[:3].tolist(), share)
        if not odometry.fresh:
            return
        last, motion, dt = self._last, odometry.motion, odometry.dt
        self._last = motion
        if odometry.shift:
            self._open_loop.turn(odometry.shift.rotation)
        self._open_loop.advance(self._model, motion, self._thrust, dt)
        moved, unseen = self._travel(last or motion, motion, dt)
        if last is None or odometry.resumed or odometry.frozen or unseen != self._unseen:
            self._unseen = unseen
            self._fit.interrupt()
            return self._begin_window()
        moved = moved.replacing(unseen, ZERO)
        self._first_climb.update(self._model, demand, moved.z, dt)
        self._measured += moved
        self._predicted += self._open_loop.velocity_world.replacing(unseen, ZERO) * dt
        self._time += dt
        self._time_sum += odometry.now * dt
        self._measured_sum += self._measured * dt
        self._predicted_sum += self._predicted * dt
        if self._time >= self._window:
            places = np.array([*self._measured_sum, *self._predicted_sum]) / self._time
            self._fit.add(self._time_sum / self._time, places)
            self._judge(demand)
            self._begin_window()

    def _begin_window(self) -> None:
        self._time = self._time_sum = 0.0
        self._measured_sum = self._predicted_sum = ZERO

    def _travel(self, last: Motion, motion: Motion, dt: float) -> tuple[Vector, tuple[int, ...]]:
        """How far the vehicle has moved, and the axes along which nothing shows that.

        Positions come first, since the twist can be right while the heading is wrong.
        """
        moved, unseen = motion.position - last.position, {*last.unknown_position}
        unseen.update(motion.unknown_position)
        if unseen and not motion.unknown_velocity and any(motion.velocity_body):
            moved, unseen = moved.replacing(tuple(unseen), motion.velocity_world * dt), set()
        if self._model.dynamics.planar:
            unseen.add(2)
        return moved, tuple(sorted(unseen))

    def _judge(self, demand: Demand) -> None:
        astray = demand.closed_loop and demand.speed_error > self._astray
        self._lost_for, self.alarm = self._lost_for + 1 if astray else 0, ""
        bearable = _ASKEW if self._lost_for >= _LASTING else self._bearable
        # Motion that precedes the command itself is not the thrust's doing.
        soonest = max(self._latency, _TIMING * self._window)
        fits = (self._fit.misalignment(self._least, mixing) for mixing in self._mixings)
        found = next((f for f in fits if f and f.angle > bearable and f.lead < soonest), None)
        steered = demand.closed_loop or demand.on_climb_rate
        self._askew_for = self._askew_for + 1 if found and steered else 0
        if steered and self._first_climb.failed:
            self.axes = (0, 1, 2)
            self.alarm = (
                "under full thrust its height falls below the ground that it left; "
                "check the odometry's frames"
            )
        elif found and self._askew_for >= _CONFIRMED:
            self.axes = max(self.axes, found.axes)
            self.alarm = (
                f"it moves about {degrees(found.angle):.0f} degrees from where its thrust "
                "pushes; check the compass and the odometry's frames"
            )
