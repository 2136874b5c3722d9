"""Detects motion that keeps contradicting the thrust. docs/sensors.md gives the reasoning."""

from math import acos, cos, degrees, radians, sqrt
from typing import NamedTuple

import numpy as np

from pid_thrust.geometry import IDENTITY, ZERO, Vector, clamp, low_pass_share
from pid_thrust.model.model import Model
from pid_thrust.records import Demand, Odometry
from pid_thrust.signals import Array, Motion

_WINDOW, _SHORTEST, _LONGEST = 0.5, 0.15, 0.5
"""Motion is averaged over this many time constants of the velocity loop, within these many s."""
_STEADY, _MEMORY = 4, 20
"""In windows: the time constant with which a force comes to count as steady, and that with which
evidence fades."""
_COHERENCE, _LEAST_GAIN, _MOST_GAIN = 0.8, 0.4, 2.0
"""Motion follows the thrust if it correlates this well, and is between these multiples of what the
model says."""
_ASKEW = radians(25)
"""The loops bear a lesser turn between thrust and motion, and a wrong file can make one."""
_EXCITED = 0.15
"""Of the spare thrust: the least change that is evidence."""
_ASTRAY, _LASTING = 0.4, 5
"""Control is lost once the velocity loop has asked for this fraction of the spare thrust, to take
out its error, for this many windows."""


class Misalignment(NamedTuple):
    angle: float
    axes: tuple[int, ...]
    """Those of the world along which thrust does not act as it should."""


class AlignmentFit:
    """Fits the rotation or reflection that takes changes of thrust into changes of motion.

    That is the orthogonal Procrustes problem. Its solution comes from the singular values of the
    two signals' cross-covariance.
    """

    def __init__(self) -> None:
        self._last: tuple[Vector, Vector] | None = None
        self._forces = ZERO, ZERO
        """The last window's: the one that the motion needed, and the one that thrust gave."""
        self._steady: tuple[Vector, Vector] | None = None
        self._covariance = np.zeros((6, 6))

    def interrupt(self) -> None:
        """The next window does not follow on from the last."""
        self._last = self._steady = None

    def add(
        self,
        model: Model,
        motion: Motion,
        dt: float,
        thrust: Vector,
        velocity: Vector,
        least: float,
    ) -> None:
        """`thrust` and `velocity` are means over a window of `dt`, in the world frame. A change of
        under `least` N is noise."""
        last, self._last = self._last, (thrust, velocity)
        if last is None:
            return
        attitude, dynamics = motion.orientation, model.dynamics
        to_body = attitude.inverse()
        flow, gained = to_body @ (velocity + last[1]) / 2, to_body @ (velocity - last[1])
        load, _ = dynamics.load(motion.vertical_body, flow, motion.rate_body)
        needed, given = attitude @ (dynamics.mass.times(gained / dt) + load), (thrust + last[0]) / 2
        before, self._forces = self._forces, (needed, given)
        if (needed - before[0]).norm() > _MOST_GAIN * (given - before[1]).norm() + least:
            return self.interrupt()  # No rotation lengthens a force: that was a push.
        steady = self._steady or (needed, given)
        self._steady = steady[0].toward(needed, 1 / _STEADY), steady[1].toward(given, 1 / _STEADY)
        # A wrong frame turns with the body, unless the body turns in order to aim its thrust.
        frame = IDENTITY if model.capability.tilts else to_body
        changes = np.array([*frame @ (needed - steady[0]), *frame @ (given - steady[1])])
        self._covariance += np.outer(changes, changes) - self._covariance / _MEMORY

    def misalignment(self, least: float) -> Misalignment | None:
        """None unless the thrust has changed by `least` N, and the motion with it but askew."""
        covariance = self._covariance
        cross = covariance[:3, 3:]
        needed, given = covariance[:3, :3].trace(), covariance[3:, 3:].trace()
        if given <= least**2:
            return None
        best = float(np.linalg.svd(cross, compute_uv=False).sum())
        follows = (
            _MOST_GAIN * given > best > max(_COHERENCE * sqrt(needed * given), _LEAST_GAIN * given)
        )
        if not follows or cross.trace() > best * cos(_ASKEW):
            return None
        inverted = -cross[2, 2] > _LEAST_GAIN * max(covariance[5, 5], least**2)
        return Misalignment(acos(max(cross.trace() / best, -1.0)), (0, 1, 2)[: 2 + inverted])


class RunawayDetector:
    """Control is lost, and the motion follows every change of thrust, in another direction.

    Wind, a current, a tether or a wall can make the first true, but not the second. The velocity
    is taken from the twist and from the positions, since either may be the one that is wrong.
    """

    def __init__(self, model: Model) -> None:
        self.configure(model)
        self.restart()

    def configure(self, model: Model) -> None:
        self._model, capability = model, model.capability
        axes, loops = capability.level_axes, model.gains.travel[:2]
        if not capability.moves_level:
            axes, loops = [capability.up_axis], model.gains.travel[2:]  # It can only climb or sink.
        gain = max(loops[0].inner.kp, 1e-9)
        self._window = max(
            clamp(_WINDOW / gain, _SHORTEST, _LONGEST), 1 / model.vehicle.odometry.rate
        )
        self._latency = model.vehicle.odometry.delay + float(capability.lag[:3].max())
        spare = max(loop.acceleration for loop in loops)
        self._astray = _ASTRAY * spare / gain
        self._least = _EXCITED * spare * min(model.dynamics.mass[axis] for axis in axes)

    def restart(self) -> None:
        self._by_twist, self._by_position = AlignmentFit(), AlignmentFit()
        self._start: Motion | None = None
        self._thrust, self._lost_for = ZERO, 0
        self._time, self._impulse, self._travel = 0.0, ZERO, ZERO
        self.alarm = ""
        """Set while the vehicle is running away."""
        self.axes: tuple[int, ...] = ()
        """The world's axes along which it has done so since `restart`."""

    @property
    def running(self) -> bool:
        return self._start is not None

    def update(self, odometry: Odometry, demand: Demand, achieved: Array) -> None:
        share = low_pass_share(odometry.tick, self._latency)
        self._thrust = self._thrust.toward(achieved[:3].tolist(), share)
        if not odometry.fresh:
            return
        motion, dt = odometry.motion, odometry.dt
        if self._start is None or odometry.resumed or odometry.frozen:
            self._by_twist.interrupt()
            self._by_position.interrupt()
        else:
            self._time += dt
            self._impulse += motion.orientation @ self._thrust * dt
            self._travel += motion.velocity_world * dt
            if self._time < self._window:
                return
            self._fit(self._start, motion)
            self._judge(demand)
        self._start, self._time, self._impulse, self._travel = motion, 0.0, ZERO, ZERO

    def _fit(self, start: Motion, end: Motion) -> None:
        dt = self._time
        has_twist = all(any(m.velocity_body) and not m.unknown_velocity for m in (start, end))
        placed = not (start.unknown_position or end.unknown_position)
        sources = (
            (self._by_twist, self._travel, has_twist),
            (self._by_position, end.position - start.position, placed),
        )
        for fit, moved, measured in sources:
            if measured:
                fit.add(self._model, end, dt, self._impulse / dt, moved / dt, self._least)
            else:
                fit.interrupt()

    def _judge(self, demand: Demand) -> None:
        astray = demand.closed_loop and demand.speed_error > self._astray
        self._lost_for, self.alarm = self._lost_for + 1 if astray else 0, ""
        if self._lost_for < _LASTING:
            return
        for fit in (self._by_twist, self._by_position):
            if found := fit.misalignment(self._least):
                self.axes = max(self.axes, found.axes)
                self.alarm = (
                    f"it moves about {degrees(found.angle):.0f} degrees from where its thrust "
                    "pushes; check the compass and the odometry's frames"
                )
