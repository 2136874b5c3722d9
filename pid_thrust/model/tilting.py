"""What a vehicle can do by leaning the thrust that holds it up."""

from math import pi, sqrt, tan

import numpy as np

from pid_thrust.geometry import BASIS
from pid_thrust.model.gains import GainSet
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.envelope import Envelope

WINDOWS = (2.4, 2.4, 1.2)
"""Of the three moving averages on a planned acceleration, in units of `smoothing`. The first two
bound the torque, and the third how fast it changes."""
_SHARPEST = 0.7
"""Of the latency, predicted or not: a shorter window than this would gain nothing."""
_DELAYS = 2.5
"""A window lasts this many of the loop's delays, for feedback to mend a wrong inertia in it."""
_TAIL = 0.4
"""Over the first window. With a quicker tail, a small move would saturate the torque."""
_HEADROOM = 0.15
"""The fraction of the spare thrust that is kept back, both ways, to stay upright with."""


def lift_range(capability: Capability, net_weight: float) -> tuple[float, float]:
    """The least and the most thrust that a tilting vehicle may use to move."""
    toward_lift = net_weight * capability.up_body[capability.up_axis] > 0.0
    less, more = (1 - _HEADROOM) * capability.spare[capability.up_axis][:: 1 if toward_lift else -1]
    weight = abs(net_weight)
    # Thrust never reverses, or a wish to sink faster than falling would turn the vehicle over.
    return max(weight - float(less), _HEADROOM * weight), weight + float(more)


def tilting_lag(capability: Capability) -> float:
    """The time constant of the torque that tilts."""
    return max(capability.lag.item(3 + axis) for axis in capability.level_axes)


def tilting_limits(
    dynamics: Dynamics, capability: Capability, gains: GainSet
) -> tuple[Envelope, float, float, float]:
    """The forces, and at full effort the latency, smoothing and tail of `MotionLimits`.

    The tilt is fed forward, so a move waits only for the torque. Tilting from level to the limit
    takes all of it, for one window each way.
    """
    leans = [gains.turning[axis] for axis in capability.level_axes]
    latency, torque = max(loop.latency for loop in leans), min(loop.acceleration for loop in leans)
    forces = _tilt_envelope(dynamics, capability, gains)
    slope = 1 / forces.load(BASIS[capability.level_axes[0]] * abs(dynamics.net_weight))
    window = max(
        sqrt(slope / torque), _SHARPEST * (latency + gains.predicted), _DELAYS * gains.delay
    )
    return forces, latency, window / WINDOWS[0], _TAIL / window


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
