"""The checks before arming. Each returns the reason for a refusal, or an empty string."""

from pid_thrust.commander.failsafes import reaction_to
from pid_thrust.model.model import Model
from pid_thrust.records import BATTERY, FENCE, THRUST, Alarms, Contact, Estimate
from pid_thrust.signals import Wrench

_OFF_CENTRE = 0.1


def check_vehicle(model: Model, sticks: Wrench, stopped: str, alarms: Alarms) -> str:
    """What can be told without odometry."""
    lost = alarms.raised.get(THRUST, "") if reaction_to(THRUST, model) != "off" else ""
    if lost and min(model.allocation.health.values()) < 1.0:
        return lost
    if model.dynamics.flies and not model.capability.holds_height:
        return f"its thrusters cannot hold up its {model.dynamics.net_weight:.3g} N and stay level"
    if max(map(abs, sticks)) > _OFF_CENTRE:
        return "the sticks are off centre"
    return stopped or (alarms.low_battery if reaction_to(BATTERY, model) != "off" else "")


def check_place(
    model: Model, estimate: Estimate, contact: Contact, alarms: Alarms, by_hand: bool
) -> str:
    """`by_hand` is whether the vehicle will be driven in a mode that can do without odometry."""
    if estimate.odometry.blind:
        return "" if by_hand else estimate.odometry.blind
    on_ground = model.dynamics.flies and contact.still
    if on_ground and contact.overturned:
        return "it lies on its side"
    outside = alarms.outside_radius if on_ground else FENCE in alarms.raised
    return "it is outside the fence" if outside and reaction_to(FENCE, model) != "off" else ""
