"""One step of the whole loop: state in, forces out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import exp
from typing import Any

import numpy as np

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.allocation.assess import assess
from pid_thrust.control.gains import Design, design
from pid_thrust.control.loops import loop_signals
from pid_thrust.geometry import Vector
from pid_thrust.modes.helm import DISARMED, NO_WRENCH, Forces, Helm, Mode
from pid_thrust.modes.mechanic import Mechanic
from pid_thrust.modes.own import Guarded
from pid_thrust.modes.rates import BodyRates
from pid_thrust.modes.sources import UNNAMED
from pid_thrust.modes.supervisor import Supervisor
from pid_thrust.orders import Orders
from pid_thrust.signals import Answer, Array, Numbers, State, Wrench, as_number, as_vector
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.document import flattened
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.vehicle import Vehicle

_BIAS = 0.06
_EASING = 0.15
"""In s: the time constant with which one mode's wrench gives way to the next one's."""


@dataclass(slots=True)
class Command:
    forces: Array
    """In N, in the order of `thruster_names`."""
    angles: Array
    """Each thruster's steering angle; zero for a fixed one."""
    requested: Array
    """The wrench that control asked for, about the centre of mass."""
    achieved: Array
    """The wrench that the forces give."""
    optimal: bool = True
    """False if the allocator's solver failed, and these forces are its fallback."""
    body_rates: tuple[float, float, float, float] | None = None
    """With `output.level: rates`: roll, pitch and yaw rate, and thrust in N. None means that
    nothing is to be sent."""


class Autopilot(Orders):
    """Holds a vehicle on its target. It starts disarmed, and then sends zero.

    `rate` is how often, in Hz, `step` will be given a state; by default `odometry.rate`.
    """

    def __init__(self, vehicle: Vehicle, rate: float | None = None) -> None:
        self._loaded = vehicle if rate is None else vehicle.overlaid({"odometry.rate": rate})
        self._tuned: dict[str, Any] = {}
        self._arming = False
        self._achieved = np.zeros(6)
        self._offset: Array | None = None
        self._easing_for = 0.0

        dynamics = Dynamics(vehicle.body, vehicle.environment)
        helm = Helm(self._loaded, weightless=not dynamics.weight)
        helm.angles = np.array([thruster.rest_angle for thruster in vehicle.thrusters])
        super().__init__(helm, Supervisor(helm), UNNAMED)
        if vehicle.allocation.steering_bias is None:
            vehicle = replace(vehicle, allocation=replace(vehicle.allocation, steering_bias=_BIAS))
        self._allocator = Allocator(vehicle)
        self._mechanic = Mechanic(helm, self._allocator, self.set_health)
        self._reassess(self._loaded, dynamics)
        self._ways = helm.able.ways
        self._rates = BodyRates(helm) if vehicle.output.level == "rates" else None

    def step(self, t: float, state: State | None) -> Command:
        """`t` is now, in seconds. None, or a state that is not sound, counts as no news."""
        helm, watch = self._helm, self._helm.watch
        motion = watch.judge(t, state)
        helm.fresh, helm.motion = motion is not None, motion or helm.motion
        if self._arming:
            self._arming = False
            helm.contact.sense(0.0, helm.motion, unsupported=False)
            self.arm()
        self._supervisor.look(self._achieved)
        wrench, helm.steered = helm.wrench, False
        if motion is not None or not helm.mode.needs_odometry:
            wrench = helm.machine.update()
            if wrench is None or type(wrench) is Forces:
                return self._unallocated(wrench)
            if helm.easing or self._offset is not None:
                wrench = self._eased(wrench)
            helm.wrench = wrench
        elif helm.coasts:
            helm.wrench = wrench = helm.coast()

        detector = self._mechanic.detector
        if motion is not None and watch.now >= detector.observer.due:
            self._mechanic.look()
        request: Numbers = wrench
        if detector.probe is not None:
            request, self._allocator.confined = detector.probe.disturb(wrench)
        allocation = self._allocator.allocate(request, watch.tick)
        forces, shortfall = allocation.forces, allocation.shortfall
        helm.forces = forces.copy()
        detector.observer.commands.append((watch.now, helm.forces))
        if helm.steered and (missing := helm.cascade.fell_short(helm.motion, shortfall.tolist())):
            helm.guide.fell_short(watch.dt, helm.motion, missing)
        self._achieved, helm.angles = achieved, angles = allocation.achieved, allocation.angles
        rates = None if self._rates is None else self._rates.of(achieved)
        return Command(forces, angles, achieved + shortfall, achieved, allocation.optimal, rates)

    def arm(self) -> Answer:
        """Start holding where it is, or going to a target given since it was last disarmed.

        Before the first step this is a request, which that step decides.
        """
        if self.mode == DISARMED and not self._helm.watch.started and not self._supervisor.unfit():
            self._arming = True
            return Answer(True, "it arms at the first step, if that brings a sound state")
        return self._supervisor.arm()

    def disarm(self) -> None:
        """Send zero from now on, and forget the target."""
        self._arming = False
        self._helm.disarm("it was told to disarm")

    def emergency_stop(self, engaged: bool = True) -> None:
        """It stays stopped, and cannot be armed, until this is called with False."""
        self._supervisor.stop("emergency stop", engaged)

    def set_kill_switch(self, engaged: bool) -> None:
        """Report a switch that cuts the thrusters' power. It disarms."""
        self._supervisor.stop("kill switch", engaged)

    def set_airborne(self, airborne: bool) -> None:
        """Report what a flight controller knows: armed in a hover, it is not taken for landed."""
        self._helm.contact.airborne = airborne

    def set_battery(self, voltage: float | None = None, charge: float | None = None) -> None:
        """Report the battery, for its failsafe. `charge` is a share from 0 to 1."""
        self._supervisor.battery(
            None if voltage is None else as_number("voltage", voltage),
            None if charge is None else as_number("charge", charge),
        )

    def restart_clock(self) -> None:
        """Say that a simulator was reset, if `t` does not show it by running backward."""
        self._helm.watch.restart()

    def forget_goal(self) -> None:
        """Say that odometry is in a new frame, in which the goal means nothing."""
        self._guide.forget()
        self._guide.pause()

    def source(self, name: str) -> Orders:
        """The same orders, on behalf of one of `commands.sources`."""
        if name not in self._helm.sources.timeouts:
            names = ", ".join(self.vehicle.commands.sources)
            raise ValueError(f"source is {name!r}; name one of commands.sources: {names}")
        return Orders(self._helm, self._supervisor, name)

    def add_mode(self, mode: Mode) -> None:
        """Make a mode of your own available to `set_mode`. See docs/safety.md."""
        self._helm.machine.add(Guarded(mode))

    @property
    def mode(self) -> str:
        return self._helm.mode.name

    @property
    def reason(self) -> str:
        """Why it is in that mode, if it is not simply under way."""
        return self._helm.reason

    @property
    def commander(self) -> str:
        """The source whose order stands; empty for the unnamed one."""
        return self._helm.sources.last

    @property
    def order_age(self) -> float:
        """The seconds since that order; infinite before the first."""
        return self._helm.watch.now - self._helm.sources.heard

    @property
    def capability(self) -> Capability:
        return self._helm.able

    @property
    def design(self) -> Design:
        return self._helm.design

    @property
    def dynamics(self) -> Dynamics:
        return self._helm.dynamics

    @property
    def loops(self) -> list[list[Vector]]:
        """See `control.loops`."""
        return loop_signals(self._helm.cascade, self._helm.motion)

    @property
    def changes(self) -> dict[str, Any]:
        """All that `tune` has been given."""
        return dict(self._tuned)

    def take_autotune_log(self) -> Array | None:
        """Once, after a completed run: rows of the state, every force and every angle."""
        rows, self._helm.autotune_log = self._helm.autotune_log, None
        return None if rows is None else np.array(rows)

    @property
    def dropped(self) -> str:
        """Why the last state was not used; empty if it was."""
        return self._helm.watch.problem

    @property
    def health(self) -> dict[str, float]:
        return self._allocator.health

    @property
    def findings(self) -> list[str]:
        """What it has found, or suspects, to be wrong with its thrusters."""
        return list(dict.fromkeys(self._helm.findings.values()))

    @property
    def testing(self) -> str | None:
        """The thruster that it suspects, and is waggling to find out."""
        probe = self._mechanic.detector.probe
        return None if probe is None else self.vehicle.thrusters[probe.suspect].name

    @property
    def lost(self) -> list[str]:
        """The ways, such as "+fy" and "-tz", in which it could push or turn and now cannot."""
        return [way for way in self._ways if way not in self._helm.able.ways]

    def set_health(self, name: str, health: float) -> None:
        """Fly on as if the thruster delivered this share, 0 to 1, of its command."""
        self._allocator.set_health(name, health)
        self._helm.findings.pop(name, None)
        self._reassess(self.vehicle, self._helm.dynamics)

    def set_center_of_mass(self, position: Numbers) -> None:
        """Say where a payload has moved it. The integrators learn the payload's weight."""
        self.tune({"body.center_of_mass": as_vector("the centre of mass", position)})

    def set_voltage(self, voltage: float) -> None:
        """Fly on with the limits, commands and budget of this supply voltage."""
        self._allocator.set_voltage(voltage)
        self._reassess(self.vehicle, self._helm.dynamics)

    def commands(self, forces: Numbers, unit: str | None = None) -> Array:
        """What to send each thruster: in its curve's unit, or one of `output.thrust.unit`'s."""
        return self._allocator.commands(forces, unit)

    @property
    def gains(self) -> dict[str, float]:
        """Every gain by its key in the vehicle file, before `tuning.aggressiveness`."""
        return self._helm.design.values()

    def tune(self, changes: Mapping[str, Any]) -> None:
        """Change live parameters in flight, by dotted key. Raises ConfigError."""
        changes, helm = flattened(changes), self._helm
        vehicle, built = self._loaded.tuned(self._tuned | changes), self._loaded.body
        self._allocator.adopt(vehicle, changes)
        self._tuned |= changes
        for key in changes:
            helm.findings.pop(key.removeprefix("thrusters.").removesuffix(".health"), None)
        # What floats the body does not move with a payload.
        buoyant_at = built.center_of_buoyancy or built.center_of_mass
        dynamics = Dynamics(
            replace(vehicle.body, center_of_buoyancy=buoyant_at), vehicle.environment
        )
        capped = vehicle.guidance.max_thrust != self.vehicle.guidance.max_thrust
        if capped or any(map(Allocator.takes_live, changes)):
            self._reassess(vehicle, dynamics)
        else:
            helm.configure(vehicle, dynamics, helm.able, design(vehicle, dynamics, helm.able))

    def _reassess(self, vehicle: Vehicle, dynamics: Dynamics) -> None:
        helm, able = self._helm, assess(vehicle, dynamics, self._allocator)
        helm.configure(vehicle, dynamics, able, design(vehicle, dynamics, able))
        helm.limits = self._allocator.limits
        self._mechanic.adopt()

    def _eased(self, wrench: Wrench) -> Any:
        helm = self._helm
        if helm.easing:
            self._offset, helm.easing = np.subtract(helm.wrench, wrench), False
            self._easing_for = 0.0
        self._easing_for += helm.watch.tick
        offset = self._offset
        if offset is None or self._easing_for > 8 * _EASING:
            self._offset = None
            return wrench
        return tuple((wrench + offset * exp(-self._easing_for / _EASING)).tolist())

    def _unallocated(self, forces: Forces | None) -> Command:
        each = np.zeros(len(self._helm.angles)) if forces is None else forces.each
        self._allocator.reset(each)
        self._mechanic.pause()
        self._helm.wrench, self._offset = NO_WRENCH, None
        self._achieved = self._allocator.matrix.dot(each)
        return Command(each, self._helm.angles, self._achieved.copy(), self._achieved)
