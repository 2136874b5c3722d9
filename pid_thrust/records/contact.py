"""What the vehicle rests on."""

from typing import NamedTuple

from pid_thrust.model.model import Trim


class Afloat(NamedTuple):
    """A diver at the surface."""

    level: float
    """A goal below this height is a dive."""
    trim: float
    """The upward acceleration, beyond the model's, on which it floats."""
    resting: bool = False
    """Whether it was sent to the surface, and so has nowhere else to go."""


class Contact(NamedTuple):
    """From the land detector."""

    climb: float = 0.0
    still: bool = True
    """Whether the vehicle is at rest, in the world or on ground that moves."""
    airborne: bool = False
    """Whether a flight controller has reported so."""
    supported: bool = False
    """Whether the vehicle stands on the ground: at idle thrust it has failed to sink."""
    overturned: bool = False
    crashed: bool = False
    """Whether it has been lying overturned for a while."""
    touch_down: Trim | None = None
    """On the step of a touch-down: the trim from before the ground was felt."""
    falling: bool = False
    """Whether the vehicle gains downward speed, as it could not on the ground."""
    touching: Trim | None = None
    """While ground is suspected but not proved: the trim from before it was felt."""
    test_lift: float | None = None
    """While the detector tests for ground: the upward force to give."""
    climb_noise: float = 0.0
    """The change in `climb` that noise could make."""
    latency: float = 0.0
    """The time that a change of thrust takes to show in `climb`."""
    afloat: Afloat | None = None
