"""The PIDs and the observer's poles for a loop that acts on estimates.

The observer takes the integral's place, and its velocity is smooth enough for more derivative. The
numbers are in units of the loop's bandwidth. They were chosen on the linear model in
tuning/margins.py, as the stiffest against a push that keep 45° of phase margin over a range of lags
and delays.
"""

from dataclasses import replace
from math import log, tau

from pid_thrust.geometry import clamp
from pid_thrust.model.bandwidth import WAVE_SIZE, Bandwidths, Poles
from pid_thrust.model.loop import AxisPlant, Loop, PidGains

_OUTER, _KP, _KD, _DERIVATIVE_FILTER = 0.43, 0.85, 0.35, 0.22
"""`kd` also grows by the bandwidth times the lag."""
_KI = 1e-5
"""Over `kp` squared. Not zero, because a `ki` of zero asks for no integral action of any kind."""
_QUIET, _TRACKING_PER_DELAY, _TRACKING_PER_LAG = Poles(1.55, 0.1), 4.0, 1.5
"""Tracking grows with the delay and the lag, which would otherwise cost too much phase."""
_FIRM, _LEARNING_DELAYS, _LEARNING_LAGS = Poles(24.0, 2.4), 6.0, 0.25
"""Learning also takes that many delays, and that many lags."""
_DOUBTED_OUTER, _DOUBTED_KP, _DOUBTED_KD, _DOUBTED_LEARNING = 0.5, 0.85, 0.4, 0.3
"""Factors for an inertia that was only estimated, and may be three times too large or small."""
_LEAD, _MOST_ROOM, _ROOM_USED = 3.0, 2.0, 0.4
"""A bandwidth that was capped for the sake of noise may have room below what the latency allows.
The PIDs and the firm observer take this power of that room."""

_TILT_OUTER, _TILT_KP, _TILT_KD = 0.5, 1.0, 0.5
_TILT_QUIET, _TILT_FIRM = Poles(3.2, 0.5), Poles(16.0, 4.0)

_WEAK_IN_WAVES, _STRONG_IN_WAVES = (0.28, 0.029, 0.22, 0.032), (1.0, 0.35, 4.5, 0.25)
"""Over the waves' frequency: where drift ends, learning, `kp`, and the outer gain. A weak axis
answers 1% of the wave motion. A strong one can afford a tenth, and holds far better in a flow."""
_WEAK, _STRONG = 0.1, 2.0
"""An axis's acceleration, over that of the waves."""
_WAVE_TRACKING, _WAVE_KP = 8.0, 0.7
"""Of the waves' frequency; and of the bandwidth, which it never takes above the axis's own."""
_MOST_UPSET = 0.1
"""Of the square of the frequency at which drift ends."""


def observer_for(bandwidth: float, axis: AxisPlant) -> Bandwidths:
    lag = bandwidth * axis.lag
    latency = _TRACKING_PER_DELAY * bandwidth * axis.delay + _TRACKING_PER_LAG * lag
    tracking = bandwidth * (_QUIET.tracking + latency)
    waiting = _LEARNING_DELAYS * axis.delay + _LEARNING_LAGS * axis.lag
    learning = 1 / (1 / (_FIRM.learning * bandwidth) + waiting)
    quiet = Poles(tracking, bandwidth * _QUIET.learning)
    firm = Poles(bandwidth * _FIRM.tracking, learning)
    gain = bandwidth * (2 + 3 * lag)  # Roughly the PIDs' on a velocity, with the derivative's.
    return Bandwidths(bandwidth, quiet, firm, axis.acceleration / gain)


def on_estimates(loop: Loop, axis: AxisPlant, trust: float) -> Loop:
    """`trust` is under 1 if the axis's inertia was only estimated."""
    room = clamp(trust * axis.quickest(_LEAD) / loop.bandwidth, 1.0, _MOST_ROOM)
    bandwidth = loop.bandwidth * room**_ROOM_USED
    observer = replace(loop.observer, firm=observer_for(bandwidth, axis).firm)
    outer, kp, kd = _OUTER * bandwidth, _KP * bandwidth, _KD + bandwidth * axis.lag
    if trust < 1.0:
        outer, kp, kd = outer * _DOUBTED_OUTER, kp * _DOUBTED_KP, kd * _DOUBTED_KD
        # Nor is the model fit to smooth the rate, so the filter tracks closely even when quiet.
        poles = observer.firm._replace(learning=observer.firm.learning * _DOUBTED_LEARNING)
        observer = replace(observer, quiet=poles._replace(tracking=poles.tracking / 3), firm=poles)
    inner = PidGains(kp, _KI * kp**2, kd, _DERIVATIVE_FILTER / bandwidth)
    return replace(loop, outer=PidGains(outer), inner=inner, observer=observer)


def by_tilting(loop: Loop) -> Loop:
    """The tilt is measured, so the attitude loop's lag does not hold the observer back."""
    bandwidth = loop.bandwidth
    kp = _TILT_KP * bandwidth
    inner = PidGains(kp, _KI * kp**2, _TILT_KD, _DERIVATIVE_FILTER / bandwidth)
    observer = replace(loop.observer, loop=1.0, quiet=_TILT_QUIET, firm=_TILT_FIRM)
    outer = PidGains(_TILT_OUTER * bandwidth)
    return replace(loop, outer=outer, inner=inner, observer=observer.quickened(bandwidth))


def among_waves(loop: Loop, axis: AxisPlant, period: float) -> Loop | None:
    """A loop that lets the waves pass. None if the Munk moment would overpower it."""
    frequency = tau / period
    strength = clamp(axis.acceleration / (WAVE_SIZE * frequency**2), _WEAK, _STRONG)
    share = log(strength / _WEAK) / log(_STRONG / _WEAK)
    drift, learning, kp, outer = (
        frequency * weak ** (1 - share) * strong**share
        for weak, strong in zip(_WEAK_IN_WAVES, _STRONG_IN_WAVES, strict=True)
    )
    if axis.upset > _MOST_UPSET * drift**2:
        return None
    slowed = min(_WAVE_KP * loop.bandwidth / kp, 1.0)
    poles = Poles(_WAVE_TRACKING * frequency, learning * slowed)
    observer = Bandwidths(drift, poles, poles, loop.observer.saturating_error, period)
    gains = PidGains(outer * slowed), PidGains(kp * slowed, _KI * (kp * slowed) ** 2)
    return Loop(*gains, loop.acceleration, loop.latency, kp * slowed / _WAVE_KP, observer)
