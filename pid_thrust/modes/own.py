"""Users' own modes: the public base class, and the guard that keeps one from ending the loop."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, ClassVar

from pid_thrust.geometry import Quaternion, Triple
from pid_thrust.modes.base import FlightMode, Situation
from pid_thrust.records import Event
from pid_thrust.setpoints import OpenLoop, Setpoint
from pid_thrust.signals import Wrench, as_vector


@dataclass(frozen=True)
class PlainMotion:
    """The last valid state, in plain tuples."""

    position: Triple
    orientation: Quaternion
    rotation_world_body: tuple[float, ...]
    """The matrix's nine entries, row by row."""
    velocity_body: Triple
    rate_body: Triple
    unknown_position: tuple[int, ...]
    unknown_velocity: tuple[int, ...]


class Context:
    """What a user's mode is given. Nothing in it changes the autopilot but `follow_orders`."""

    def __init__(self, now: Situation, follow_orders: Callable[[], Wrench]) -> None:
        self._now, self._follow_orders = now, follow_orders
        self.followed: Wrench | None = None
        self.dt = now.estimate.dt if now.status.needs_odometry else now.estimate.tick
        self.sticks, self.hover = now.status.sticks, now.hover

    @property
    def motion(self) -> PlainMotion:
        motion = self._now.estimate.odometry.motion
        matrix = tuple(entry for row in motion.orientation.matrix() for entry in row)
        pose = motion.position[:], motion.orientation[:], matrix
        twist = motion.velocity_body[:], motion.rate_body[:]
        return PlainMotion(*pose, *twist, motion.unknown_position, motion.unknown_velocity)

    def trim(self, lift: float | None = None) -> Wrench:
        """The wrench that keeps the vehicle as it is without feedback, or gives this lift."""
        return self._now.open_loop(lift)

    def follow_orders(self) -> Wrench:
        """The wrench that guidance and the PIDs give for the standing order."""
        if self.followed is None and self._now.estimate.fresh:
            self.followed = self._follow_orders()
        return self.followed or self.trim()


class Mode:
    """Subclass this for a mode of your own. See docs/safety.md."""

    name: str
    obeys: Collection[str] = ()
    """The kinds of order that it takes: goal, twist, wrench, sticks and land."""
    needs_odometry: ClassVar[bool] = True
    """If False, it is updated on every step, and like `manual` it goes on without odometry."""

    def enter(self, context: Context) -> None:
        pass

    def exit(self, context: Context) -> None:
        """Runs exactly once for each `enter`."""

    def update(self, context: Context) -> Any:
        """A wrench in the body frame, or None for no thrust."""
        raise NotImplementedError


class Guarded(FlightMode):
    """Turns an exception, or anything but six finite numbers, into `Event.FAILURE`."""

    def __init__(self, mode: Mode, follow_orders: Callable[[], Wrench]) -> None:
        self.mode, self._follow_orders = mode, follow_orders

    def call(self, hook: Callable[[Context], Any], now: Situation) -> Setpoint:
        try:
            return hook(Context(now, self._follow_orders))
        except Exception as error:
            return Setpoint(None, Event.FAILURE, f"the mode {self.mode.name} failed: {error!r}")

    def update(self, now: Situation) -> Setpoint:
        def checked(context: Context) -> Setpoint:
            if (wrench := self.mode.update(context)) is None:
                return now.no_thrust()
            force, torque = as_vector("its force", wrench[:3]), as_vector("its torque", wrench[3:])
            return Setpoint(OpenLoop((*force, *torque), from_loops=context.followed is not None))

        return self.call(checked, now)
