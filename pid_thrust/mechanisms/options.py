"""The parameters of the mechanisms. One file can hold them all."""

from dataclasses import dataclass, make_dataclass
from math import log
from typing import Any

from pid_thrust.config.declaration import declare, section
from pid_thrust.config.hardware import NOT_NEGATIVE, POSITIVE
from pid_thrust.config.kinds import Count, Direction, Real, Reals, Text
from pid_thrust.config.node_options import NodeOptions
from pid_thrust.geometry import Triple

DRIVES = ("position", "velocity", "torque", "combined")


def _gains(kp: float, ki: float, kd: float, unit: str, limit: float | None = None) -> Any:
    """A section of PID settings with these defaults. `unit` is that of the output."""
    declared = {
        "kp": declare(NOT_NEGATIVE, f"Proportional gain, for an output in {unit}.", kp, live=True),
        "ki": declare(NOT_NEGATIVE, "Integral gain.", ki, live=True),
        "kd": declare(NOT_NEGATIVE, "Derivative gain.", kd, live=True),
        "integral_limit": declare(NOT_NEGATIVE, "Bound on the integral.", limit, live=True),
    }
    return section(
        make_dataclass("Gains", [(k, float, v) for k, v in declared.items()], frozen=True)
    )


def _size(description: str, default: float, live: bool = False) -> Any:
    return declare(POSITIVE, description, default, live=live)


@dataclass(frozen=True, kw_only=True)
class ThermostatOptions:
    hysteresis: float = declare(NOT_NEGATIVE, "On-off turns off this many ° above the target.", 2.0)
    gains: Any = _gains(0.5, 0.001, 20.0, "shares of the heater's power")


@dataclass(frozen=True, kw_only=True)
class BoxOptions:
    gains: Any = _gains(1.0, 1.0, 0.5, "shares of 15 N", 1.0)


@dataclass(frozen=True, kw_only=True)
class TurretOptions:
    joint: str = declare(Text(), "Its name in `joint_states`.", "turret")
    max_torque: float = _size("In N m.", 200.0, live=True)
    gains: Any = _gains(1.0, 1.0, 0.1, "shares of `max_torque`", 1.0)


@dataclass(frozen=True, kw_only=True)
class ArmOptions:
    lengths: tuple[float, float] = declare(Reals((2,), POSITIVE), "Of its links, in m.", (1.5, 1.5))
    masses: Triple = declare(
        Reals((3,), POSITIVE), "Of its links and its hand, in kg.", (12.0, 12.0, 1.0)
    )
    radius: float = _size("Of its links and its hand, in m.", 0.15)
    payload: float = declare(NOT_NEGATIVE, "What the hand holds, in kg.", 0.0, live=True)
    gravity: float = declare(NOT_NEGATIVE, "In m/s², along the body's -z.", 9.81)
    elbow: Triple = declare(
        Direction(), "The way that the elbow points.", (0.0, 0.0, -1.0), live=True
    )
    max_torque: float = _size("Of each joint, in N m.", 2500.0, live=True)
    max_acceleration: float = _size(
        "Clamps each PID's output, and the feed-forward beside it, in rad/s².", 150.0, live=True
    )
    error: str = declare(
        Text(("turn", "cross")), "The shortest turn, or the axes' summed cross products.", "turn"
    )
    leak_time: float | None = declare(
        POSITIVE,
        "Of the integrals, in s: 0.98 a step at 50 Hz.",
        round(-0.02 / log(0.98), 4),
        live=True,
    )
    gains: Any = _gains(400.0, 600.0, 35.0, "rad/s²", 0.1)


@dataclass(frozen=True, kw_only=True)
class OperatorOptions:
    scale: float = _size("From the operator's hand, seen from the head, to the arm's.", 3.0)
    offset: Triple = declare(Reals(), "Added to that, in m.", (0.0, 0.0, 0.5))
    smoothing: float = declare(NOT_NEGATIVE, "The targets' time constant, in s.", 0.08)
    heading: Any = _gains(40.0, 0.0, 12.0, "rad/s²")


@dataclass(frozen=True, kw_only=True)
class BallOptions:
    drive: str = declare(Text(DRIVES), "Which drive the node runs.", "combined")
    mass: float = _size("Of the ball, in kg.", 15.0)
    radius: float = _size("In m.", 0.45)
    walker_inertia: float = _size("About the ball's centre, in kg m².", 225.0)
    max_spin: float = _size("In rad/s. No drive is asked for more.", 25.0, live=True)
    position: Any = _gains(300.0, 0.0, 120.0, "m/s² of the ball alone")
    velocity: Any = _gains(60.0, 0.0, 0.0, "m/s² of the ball alone")
    torque: Any = _gains(150.0, 0.0, 0.0, "rad/s² of the ball alone")
    combined: Any = _gains(35.0, 0.0, 0.6, "m/s² of the ball alone")
    upright: Any = _gains(150.0, 100.0, 20.0, "rad/s²", 0.2)


@dataclass(frozen=True, kw_only=True)
class HopperOptions:
    mass: float = _size("In kg.", 60.0)
    inertia: float = _size("In yaw, in kg m².", 3.0)
    speed: float = _size("Of a full move command, in m/s.", 3.0)
    turn_rate: float = _size("Of a full turn command, in rad/s.", 3.0)
    max_acceleration: float = _size("On the ground, in m/s².", 15.0)
    jump_speed: float = _size("In m/s.", 3.0)
    jump_time: float = _size("The longest that it is held, in s.", 0.3)
    air_jumps: int = declare(Count(), "How many more jumps may follow one from the ground.", 0)
    move: Any = _gains(10.0, 0.0, 0.0, "m/s²")
    turn: Any = _gains(20.0, 0.0, 0.0, "rad/s²")
    jump: Any = _gains(80.0, 0.0, 0.0, "m/s²")


@dataclass(frozen=True, kw_only=True)
class Mechanisms(NodeOptions):
    common_keys = NodeOptions.common_keys | {"timeout"}
    thermostat: ThermostatOptions = section(ThermostatOptions)
    box: BoxOptions = section(BoxOptions)
    turret: TurretOptions = section(TurretOptions)
    arm: ArmOptions = section(ArmOptions)
    operator: OperatorOptions = section(OperatorOptions)
    ball: BallOptions = section(BallOptions)
    hopper: HopperOptions = section(HopperOptions)
    timeout: float = declare(
        Real(at_least=0.01), "A node's inputs expire after this many s.", 0.5, live=True
    )
