"""What a vehicle can do by leaning the thrust that holds it up."""

from math import pi, sqrt, tan

import numpy as np

from pid_thrust.model.gains import GainSet
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.envelope import Envelope

_SMOOTHING = 0.7
"""Of the latency, predicted or not: a sharper command than this would gain nothing."""
_PEAK_SNAP = 0.23
"""After three filters, a step of 1 peaks at this over smoothing² in its second derivative."""
_HEADROOM = 0.15
"""The fraction of the spare thrust that is kept back, both ways, to stay upright with."""


def lift_range(capability: Capability, net_weight: float) -> tuple[float, float]:
    """The least and the most thrust that a tilting vehicle may use to move."""
    toward_lift = net_weight * capability.up_body[capability.up_axis] > 0.0
    less, more = (1 - _HEADROOM) * capability.spare[capability.up_axis][:: 1 if toward_lift else -1]
    weight = abs(net_weight)
    # Thrust never reverses, or a wish to sink faster than falling would turn the vehicle over.
    return max(weight - float(less), _HEADROOM * weight), weight + float(more)


def tilting_limits(
    dynamics: Dynamics, capability: Capability, gains: GainSet, effort: float
) -> tuple[Envelope, float, float, float]:
    """The forces, and the latency, smoothing and tail of `MotionLimits`.

    The tilt is fed forward, so a move waits only for the torque, and must not saturate it.
    """
    leans = [gains.turning[axis] for axis in capability.level_axes]
    latency = max(loop.latency for loop in leans)
    torque = 0.5 * min(loop.acceleration for loop in leans)
    reversal = 2 * gains.max_tilt * effort
    smoothing = max(sqrt(_PEAK_SNAP * reversal / torque), _SMOOTHING * (latency + gains.predicted))
    return _tilt_envelope(dynamics, capability, gains), latency, smoothing, 0.5 / smoothing


def _tilt_envelope(dynamics: Dynamics, capability: Capability, gains: GainSet) -> Envelope:
    """What tilting adds to the force at rest: a cone, capped by the most thrust."""
    weight, (least, most) = abs(dynamics.net_weight), lift_range(capability, dynamics.net_weight)
    lifts = np.array([least, weight, *np.linspace(most * np.cos(gains.max_tilt), most, 3)])
    lifts = np.clip(lifts, least, most)
    radii = np.minimum(lifts * tan(gains.max_tilt), np.sqrt(most**2 - lifts**2))
    around = np.arange(16) * pi / 8
    rings = [
        [radius * np.cos(a), radius * np.sin(a), np.sign(dynamics.net_weight) * (lift - weight)]
        for radius, lift in zip(radii, lifts, strict=True)
        for a in around
    ]
    return Envelope(np.array(rings) @ capability.upright.matrix(), range(3))
