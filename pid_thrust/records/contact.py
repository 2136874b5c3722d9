"""What the vehicle rests on."""

from typing import NamedTuple

from pid_thrust.model.model import Trim


class Contact(NamedTuple):
    """From the land detector."""

    climb: float = 0.0
    still: bool = True
    airborne: bool = False
    """Whether a flight controller has reported so."""
    supported: bool = False
    """Whether the vehicle has been standing still on less thrust than would hold it up."""
    overturned: bool = False
    crashed: bool = False
    """Whether it has been lying overturned for a while."""
    touch_down: Trim | None = None
    """On the step of a touch-down: the trim from before the ground was felt."""
