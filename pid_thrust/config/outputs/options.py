"""The `output` and `mavlink` sections of a vehicle file."""

from dataclasses import dataclass

from pid_thrust.config.declaration import declare, section
from pid_thrust.config.kinds import Count, Flag, Real, Reals, Text, Texts

INTEGER_ARRAYS = ("int16_array", "uint16_array", "int32_array")
ARRAYS = ("float64_array", "actuators", *INTEGER_ARRAYS)
_PULSE = Real(50.0, 3000.0)


@dataclass(frozen=True, kw_only=True)
class PortOptions:
    message: str = declare(
        Text(("float64", "joint_state", *ARRAYS)),
        "`float64` is a topic for each thruster. `actuators` needs the package actuator_msgs.",
    )
    topic: str = declare(Text(), "For `float64`, `{name}` in it stands for the thruster's label.")
    order: tuple[str, ...] = declare(
        Texts(), "The thrusters that it serves. By default all, as in `thrusters.names`.", ()
    )
    labels: tuple[str, ...] = declare(
        Texts(),
        "What the other side calls each, in a topic or as a joint. By default its name.",
        (),
    )
    channels: tuple[int, ...] = declare(
        Reals((), Count(1)),
        "The place of each in an array, from 1. By default one after another.",
        (),
    )
    size: int = declare(Count(), "The least length of the array.", 0)
    unused: float = declare(Real(-32768.0, 65535.0), "What its other places hold.", 0.0)
    neutral: tuple[float, ...] = declare(
        Reals((), _PULSE), "For `pwm`: the µs at which each is at rest, if they differ.", ()
    )
    unit: str | None


@dataclass(frozen=True, kw_only=True)
class ThrustPort(PortOptions):
    unit: str | None = declare(
        Text(("newtons", "speed_share", "normalized", "speed", "pwm")),
        "N; ±1 of top speed, with force as its square; or from the `curve`: ±1 of throttle, rad/s "
        "or µs. By default `pwm` for integers, `speed` for `actuators`, and else `newtons`.",
        None,
    )


@dataclass(frozen=True, kw_only=True)
class SteeringPort(PortOptions):
    unit: str | None = declare(
        Text(("radians", "normalized", "pwm")),
        "rad, ±1 of the widest angle, or µs. By default `pwm` for integers, and else `radians`.",
        None,
    )
    pwm_range: tuple[float, ...] | None = declare(
        Reals((2,), _PULSE), "For `pwm`: the µs at `min_angle` and at `max_angle`.", None
    )


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    level: str = declare(
        Text(("thrusters", "rates")),
        "`rates` publishes `body_rates` for a flight controller, in place of the thruster topics. "
        "It is the default where `mavlink.autopilot` is px4 or arducopter.",
        "thrusters",
    )
    rate_lag: float = declare(
        Real(0.0, 1.0), "The time constant of the flight controller's rate loop, in s.", 0.08
    )
    guard_timeout: float | None = declare(
        Real(at_least=0.02),
        "The guard sends neutral after this many s of silence. By default a little over the longer "
        "of `commands.timeout` and `odometry.timeout`.",
        None,
    )
    thrust: ThrustPort | None = section(ThrustPort, optional=True)
    steering: SteeringPort | None = section(SteeringPort, optional=True)


@dataclass(frozen=True, kw_only=True)
class MavlinkOptions:
    autopilot: str = declare(Text(("px4", "arducopter", "ardusub")), "Its firmware.")
    connection: str = declare(
        Text(),
        "`udpin:HOST:PORT` to listen, `udpout:HOST:PORT`, `tcp:HOST:PORT`, or a serial port as "
        "`DEVICE,BAUD`.",
    )
    system: int = declare(Count(1), "The autopilot's system id.", 1)
    own_system: int | None = declare(
        Count(1), "The bridge's. By default the autopilot's, and 255 for ArduSub.", None
    )
    request_mode: bool = declare(
        Flag(),
        "`engage` asks for Offboard, Guided or Manual. If false, the pilot selects it.",
        True,
    )
    hover_throttle: float | None = declare(
        Real(0.1, 0.9), "By default the autopilot's MPC_THR_HOVER or MOT_THST_HOVER.", None
    )
    thrust_curve: float = declare(
        Real(0.0, 1.0), "e, where thrust goes as (1 - e) u + e u² of the throttle u.", 0.0
    )
    vision: bool = declare(Flag(), "Forward `mocap` to the autopilot as external vision.", False)
    passthrough: bool = declare(
        Flag(),
        "Drive each of ArduSub's motors directly, past its arming and failsafes. Read "
        "[the hazard](bluerov2.md#each-motor-directly) first.",
        False,
    )
