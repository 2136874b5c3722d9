"""One axis: the plant that it is, and the loop that is closed around it."""

from dataclasses import dataclass

from pid_thrust.model.bandwidth import Bandwidths

CROSSOVER = 0.38
"""A bandwidth times the loop's lag and delay. With the outer loop closed, 45° of phase margin."""
STIFFNESS = 5 / 12
"""Acceleration per unit of error, over the bandwidth squared."""


@dataclass(frozen=True)
class AxisPlant:
    """An integrator behind a lag and a delay, in acceleration units."""

    lag: float
    delay: float
    acceleration: float
    damping: float = 0.0
    """Linear drag over inertia, in 1/s."""
    upset: float = 0.0
    """The negative stiffness that a flow gives it, in 1/s²."""

    def quickest(self, lead: float) -> float:
        """The bandwidth that its latency allows, if a derivative shortens the lag this much."""
        return CROSSOVER / (self.delay + self.lag / lead)


@dataclass(frozen=True)
class PidGains:
    kp: float
    ki: float = 0.0
    kd: float = 0.0
    derivative_filter: float = 0.0
    integral_limit: float = 0.0


@dataclass(frozen=True)
class Loop:
    """The two PIDs of one axis, and what guidance needs to know of them."""

    outer: PidGains
    inner: PidGains
    acceleration: float
    """What the axis has both ways."""
    latency: float
    """From asking for an acceleration to seeing it in the estimate."""
    bandwidth: float
    """How quick a loop the model calls for, in 1/s, whatever the file sets."""
    observer: Bandwidths

    @property
    def integrates(self) -> bool:
        """Whether a steady load is to be cancelled, by the observer or by the integrator."""
        return bool(self.inner.ki and self.inner.integral_limit)

    @property
    def stiffness(self) -> float:
        """Acceleration per unit of error in position or angle, at the model's gains."""
        return STIFFNESS * self.bandwidth**2
