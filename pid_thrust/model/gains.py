"""Gains from the model. docs/control.md gives the reasoning.

In acceleration units every inner loop sees the same plant, an integrator behind a lag and a delay,
so one rule serves them all.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from math import sqrt, tan

from pid_thrust.config.options import AxisGains
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import clamp
from pid_thrust.model.loop import CROSSOVER, STIFFNESS, AxisPlant, Loop, PidGains
from pid_thrust.model.observed import among_waves, by_tilting, observer_for, on_estimates
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics

_OUTER = 1 / 4
_TILT_OUTER = 1 / 3
"""Outer gain over inner gain: in general, and for the axes that a vehicle tilts about. The
integral gives the rest of `STIFFNESS`."""
_DOUBT = 0.7
"""Gains on an inertia that was only estimated are lowered by this."""
_FLOW = 1.0
"""In m/s. Attitude is made stiff enough, if it can be, that this flow cannot turn it broadside."""
_MOST_LEAD = 8.0
"""For that, and only that, the derivative may shorten the lag by this much."""


@dataclass(frozen=True)
class _Sensing:
    """What the sensors behind a loop can bear."""

    fastest: float
    """The highest inner gain, in 1/s."""
    small_error: float
    """In m or rad: an error of this size must not saturate the thrusters."""
    lead: float
    """The most by which the derivative may shorten the lag, and so amplify noise."""
    small_rate: float = 0.0
    """In rad/s: nor must this, which is a few times a gyro's noise. It halves a gain at most, and
    only that of a ship, whose torque would otherwise all go on that noise."""


_TRAVEL = _Sensing(fastest=5.0, small_error=0.03, lead=3.0)
_LEANING = _Sensing(fastest=5.0, small_error=0.03, lead=2.0)
_TURNING = _Sensing(fastest=20.0, small_error=0.03, lead=3.0, small_rate=0.04)


@dataclass(frozen=True)
class GainSet:
    """The gains of all twelve PIDs."""

    travel: tuple[Loop, ...]
    """Along the world's x, y and z."""
    turning: tuple[Loop, ...]
    """About the body's x, y and z."""
    max_tilt: float
    delay: float
    """From a change in thrust to the first command that can answer it."""
    aggressiveness: float = 1.0
    predicted: float = 0.0
    """The part of `delay` that the observer predicts across."""

    @property
    def loops(self) -> tuple[Loop, ...]:
        return self.travel + self.turning

    @cached_property
    def yielding(self) -> list[list[int]]:
        """The axes of travel, and those of turning, that are to give way to a steady load."""
        groups = self.travel, self.turning
        return [[i for i, loop in enumerate(loops) if not loop.integrates] for loops in groups]

    @property
    def reaction(self) -> float:
        """From a change in thrust to the first command that knows of it."""
        return self.delay - self.predicted

    def values(self) -> dict[str, float]:
        """The gains by the keys of the vehicle file, and so before `aggressiveness`."""
        groups = (
            ("position", "velocity", "x y z", self.travel),
            ("attitude", "rate", "roll pitch yaw", self.turning),
        )
        return {
            f"gains.{name}.{axis}.{key}": value
            for outer, inner, axes, loops in groups
            for axis, loop in zip(axes.split(), loops, strict=True)
            for given in [_quickened(loop, 1 / self.aggressiveness)]
            for name, gains in ((outer, given.outer), (inner, given.inner))
            for key, value in asdict(gains).items()
        }


def derive_gains(vehicle: Vehicle, dynamics: Dynamics, capability: Capability) -> GainSet:
    # A command is held for a period, which on average delays it by half of one.
    delay = vehicle.odometry.delay + 0.5 / vehicle.odometry.rate
    observed, by_rates = vehicle.observer.enabled, vehicle.output.level == "rates"
    predicted = vehicle.odometry.delay * observed
    doubt = _DOUBT if "body.inertia" in vehicle.estimated else 1.0
    leans_about = [axis + 3 for axis in capability.level_axes] if capability.tilts else []
    in_waves = (0, 1, 5) if dynamics.planar else () if dynamics.flies else (0, 1, 2)

    def loop(axis: int, sensing: _Sensing, trust: float = 1.0) -> Loop:
        plant = AxisPlant(
            float(capability.lag[axis]),
            delay,
            float(capability.acceleration[axis]),
            float(dynamics.linear_damping[axis] / dynamics.per_axis[axis]),
            dynamics.broadside(axis) * _FLOW**2 / float(dynamics.per_axis[axis]),
        )
        own = _loop(plant, sensing, trust, _TILT_OUTER if axis in leans_about else _OUTER)
        if axis >= 3 and by_rates:
            # The flight controller has the inner loop, and its integral. Ours is left for `sim`.
            outer = min(CROSSOVER / (delay + vehicle.output.rate_lag), 2 * own.outer.kp)
            return replace(own, outer=PidGains(outer), inner=replace(own.inner, ki=0.0))
        if not observed:
            return own
        own = replace(own, latency=own.latency - predicted)
        period = vehicle.environment.wave_period if axis in in_waves else None
        return (period and among_waves(own, plant, period)) or on_estimates(own, plant, trust)

    gains = vehicle.gains
    turning = [
        _overridden(loop(3 + i, _TURNING, doubt), gains.attitude.axes[i], gains.rate.axes[i])
        for i in range(3)
    ]
    if not capability.holds_heading:
        yaw = turning[capability.up_axis]
        turning[capability.up_axis] = replace(
            yaw, outer=PidGains(0.0), inner=PidGains(yaw.inner.kp)
        )
    max_tilt = vehicle.guidance.max_tilt
    if capability.tilts:
        if righting := abs(dynamics.righting[2]):
            max_tilt = min(max_tilt, 0.5 * capability.spare[leans_about].min() / righting)
        push = abs(dynamics.net_weight) * tan(max_tilt)
        # The attitude loop is the horizontal axes' thruster, and its outer gain sets the lag.
        leans = [loop(axis, _TURNING, doubt) for axis in leans_about]
        lag = 1 / min(one.outer.kp if by_rates else _TILT_OUTER * one.bandwidth for one in leans)
        acceleration = float(push / dynamics.per_axis[capability.level_axes].max())
        level = _loop(AxisPlant(lag, delay, acceleration), _LEANING)
        if observed:
            level = by_tilting(replace(level, latency=level.latency - predicted))
    else:
        # The body turns under the world's x and y, so both get the weaker body axis's gains.
        driven = [
            axis for axis in capability.level_axes if axis in capability.driven
        ] or capability.level_axes
        level = min((loop(axis, _TRAVEL) for axis in driven), key=lambda one: one.bandwidth)
        level = replace(level, acceleration=float(capability.acceleration[driven].min()))
    travel = [
        _overridden(axis, gains.position.axes[i], gains.velocity.axes[i])
        for i, axis in enumerate([level, level, loop(capability.up_axis, _TRAVEL)])
    ]
    by = vehicle.tuning.aggressiveness
    loops = tuple(_quickened(loop, by) for loop in _all_observed(travel + turning, capability))
    return GainSet(loops[:3], loops[3:], float(max_tilt), delay, by, predicted)


def _quickened(loop: Loop, by: float) -> Loop:
    def scaled(gains: PidGains, kd: float) -> PidGains:
        limit = gains.integral_limit / by**2
        return replace(gains, kp=gains.kp * by, ki=gains.ki * by**2, kd=kd, integral_limit=limit)

    outer, inner = scaled(loop.outer, loop.outer.kd), scaled(loop.inner, loop.inner.kd * by)
    observer = loop.observer.quickened(by)
    return replace(loop, outer=outer, inner=inner, bandwidth=loop.bandwidth * by, observer=observer)


def _loop(axis: AxisPlant, sensing: _Sensing, trust: float = 1.0, outer: float = _OUTER) -> Loop:
    """The axis's bandwidth, and PIDs for raw samples."""
    steady = min(sqrt(axis.upset / STIFFNESS), trust * axis.quickest(_MOST_LEAD))
    unsaturated = sqrt(axis.acceleration / (sensing.small_error * STIFFNESS))
    if sensing.small_rate:
        unsaturated = clamp(axis.acceleration / sensing.small_rate, unsaturated / 2, unsaturated)
    kp = min(max(trust * axis.quickest(sensing.lead), steady), sensing.fastest, unsaturated)
    # The derivative cancels only as much of the lag as that gain needs.
    left = min(trust * CROSSOVER / kp - axis.delay, axis.lag)
    # Drag slows an integrator down. It also adds the phase margin to pay for a quicker one.
    ki = kp * ((STIFFNESS - outer) * kp + 0.3 * min(axis.damping, kp))
    # Where lag forbids the stiffness that even a third of that flow needs, margin is spent on it.
    outer = clamp(axis.upset / (3 * kp) ** 2, outer, 2 * _OUTER)
    inner = PidGains(kp, ki, kp * (axis.lag - left), max(left, 0.0))
    latency = axis.lag + axis.delay
    return Loop(PidGains(outer * kp), inner, axis.acceleration, latency, kp, observer_for(kp, axis))


def _all_observed(loops: list[Loop], capability: Capability) -> Iterator[Loop]:
    """An axis with no thrust has no bandwidth of its own, so it is observed like the quickest."""
    quickest = max(loops, key=lambda loop: loop.bandwidth).observer
    others = [axis in capability.driven for axis in (capability.up_axis, 3, 4, 5)]
    for loop, driven in zip(loops, [capability.moves_level] * 2 + others, strict=True):
        yield loop if driven else replace(loop, observer=quickest)


def _overridden(loop: Loop, outer: AxisGains, inner: AxisGains) -> Loop:
    """The file's gains in place of the model's. Unless limited, an integral may use half again the
    acceleration that the axis has to spare, or ask for the speed that this would give."""

    def merged(derived: PidGains, given: AxisGains, most: float) -> PidGains:
        gains = replace(derived, **{k: v for k, v in asdict(given).items() if v is not None})
        if given.integral_limit is None and gains.ki:
            return replace(gains, integral_limit=most / gains.ki)
        return gains

    most = 1.5 * loop.acceleration
    return replace(
        loop,
        outer=merged(loop.outer, outer, most / loop.bandwidth),
        inner=merged(loop.inner, inner, most),
    )
