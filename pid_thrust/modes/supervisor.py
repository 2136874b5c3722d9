"""Decides the mode: from orders, from alarms and from the ground."""

from collections.abc import Callable
from math import dist, inf

from pid_thrust.geometry import swapped
from pid_thrust.modes.alarms import BATTERY, FENCE, JUMP, ODOMETRY, SOURCE, STOP
from pid_thrust.modes.assisted import Assisted
from pid_thrust.modes.autotune import Autotune
from pid_thrust.modes.basic import Autonomous, Disarmed, Manual
from pid_thrust.modes.failsafe import Failsafe
from pid_thrust.modes.footing import Footing
from pid_thrust.modes.ground import Landed, Landing, TakeOff
from pid_thrust.modes.helm import (
    DISARMED,
    FAILSAFE,
    GOAL,
    LAND,
    LANDED,
    LANDING,
    MANUAL,
    STICKS,
    WRENCH,
    Helm,
    Mode,
)
from pid_thrust.modes.machine import Machine
from pid_thrust.modes.thruster_test import ThrusterTest
from pid_thrust.signals import Answer, Array

_ROUND = 0.05
"""In s: how often the fence and the ground are looked at while under way."""
_OUTSIDE = 0.1
"""In m: a target on the fence is no breach."""
_OFF_CENTRE = 0.1
_LOW_FOR = 2.0
_RATES_ONLY = "output.level is rates, so it cannot set torques or single thrusters"
_TAKEN = Answer(True, "")


def modes() -> list[Mode]:
    flying = [Autonomous(), Assisted(), Manual(), Autotune(), Failsafe()]
    return [Disarmed(), *flying, Landed(), TakeOff(), Landing(), ThrusterTest()]


class Supervisor:
    def __init__(self, helm: Helm) -> None:
        self._helm = helm
        helm.machine = self._machine = Machine(helm, modes())
        self.stops: set[str] = set()
        """Which of the emergency stop and the kill switch are engaged."""
        self._looked, self._low_since, self._low = 0.0, inf, ""
        self._footing = Footing(helm)

    def look(self, achieved: Array) -> None:
        """Once in each step, before the mode is updated."""
        helm = self._helm
        watch, alarms = helm.watch, helm.alarms
        if watch.now > helm.expiry:
            self._lose_source()
        if not helm.fresh:
            if blind := self.blind():
                alarms.trip(ODOMETRY, blind)
        else:
            if watch.resumed:
                helm.guide.pause()
                if watch.jumped:
                    alarms.trip(JUMP, f"its position jumped by {watch.jumped:.3g} m")
            repeats = helm.frozen.repeats(helm.motion)
            if repeats or helm.motion.unknown_position or alarms.standing:
                self._judge_odometry(repeats, achieved)
            if helm.grounded or not helm.steered or watch.now - self._looked >= _ROUND:
                self._make_round(achieved)
        if alarms.standing or helm.stream == STICKS or self._machine.mode.name != helm.chosen:
            self.settle()

    def settle(self) -> None:
        """Be in the mode that the alarms and the orders call for."""
        helm = self._helm
        mode, standing = helm.mode, helm.alarms.standing
        if mode.name == DISARMED:
            standing.clear()
            return
        if mode.name == LANDING:
            helm.alarms.clear(SOURCE)
        if helm.grounded:
            helm.alarms.clear(JUMP, SOURCE, FENCE)
            if BATTERY in standing:
                helm.disarm(standing[BATTERY].reason)
                return
        # By hand, a vehicle that does not fly can be brought home without odometry.
        by_hand = helm.due == MANUAL and not helm.dynamics.flies
        if by_hand or isinstance(mode, ThrusterTest):
            helm.alarms.clear(ODOMETRY, JUMP)
        if standing:
            if mode.name != FAILSAFE:
                helm.switch(FAILSAFE, helm.alarms.gravest.reason)
        elif mode.name == FAILSAFE:
            helm.switch(LANDED if helm.grounded else helm.due, ease=not helm.watch.resumed)
        elif mode.under_way and mode.name != helm.due:
            helm.switch(helm.due)

    def give(self, source: str, kind: str, act: Callable[[], None], firm: bool = True) -> Answer:
        """Carry out an order, if its source and the mode allow. Centred sticks are not `firm`."""
        helm = self._helm
        if reason := self._refusal(source, kind):
            return Answer(False, reason)
        expiry = helm.sources.hear(source, helm.watch.now)
        helm.alarms.clear(JUMP, SOURCE, FENCE)
        if kind != helm.stream:
            helm.end_stream()
            if kind == STICKS:
                helm.guide.forget()
        if kind not in (GOAL, LAND):
            helm.stream, helm.expiry = kind, expiry
        self.settle()
        if helm.mode.name == LANDING and firm and kind != LAND:
            helm.switch(helm.due)
        act()
        return _TAKEN

    def choose(self, source: str, name: str) -> Answer:
        """Raises ValueError if there is no such mode to choose."""
        helm = self._helm
        names = [n for n, m in self._machine.modes.items() if isinstance(m, Mode) and m.under_way]
        if name not in (*names, ThrusterTest.name):
            raise ValueError(f"mode is {name!r}; give one of {', '.join(names)} or thruster_test")
        if reason := self._outranked(source) or self._stopped():
            return Answer(False, reason)
        if name in (ThrusterTest.name, Autotune.name) and helm.vehicle.output.level == "rates":
            return Answer(False, _RATES_ONLY)
        if name == ThrusterTest.name:
            if helm.mode.name != DISARMED:
                return Answer(False, "it is armed; disarm it first")
            helm.switch(name, ease=False)
            return _TAKEN
        if name == Autotune.name and (reason := self._unready_to_tune()):
            return Answer(False, reason)
        helm.chosen = name
        if helm.stream and helm.stream not in self._machine.modes[helm.due].obeys:
            helm.end_stream()
        helm.alarms.overruled |= helm.alarms.standing.keys() & {BATTERY, FENCE}
        helm.alarms.clear(BATTERY, FENCE, JUMP, SOURCE)
        if helm.mode.name == LANDING:
            helm.switch(helm.due)
        self.settle()
        return _TAKEN

    def arm(self) -> Answer:
        helm = self._helm
        if helm.mode.name == ThrusterTest.name:
            return Answer(False, "the thruster test is running; disarm to end it")
        if helm.mode.name == DISARMED:
            helm.frozen.excuse()
            if reason := self.unfit() or self.blind() or self._misplaced():
                helm.reason = reason
                return Answer(False, reason)
            helm.alarms.standing.clear()
            helm.alarms.overruled.clear()
            self._footing.forget()
            on_ground = helm.dynamics.flies and helm.contact.still and not helm.contact.airborne
            helm.switch(LANDED if on_ground else helm.due, ease=False)
        return Answer(True, "armed")

    def stop(self, which: str, engaged: bool) -> None:
        helm = self._helm
        self.stops = self.stops | {which} if engaged else self.stops - {which}
        if not self.stops:
            helm.alarms.clear(STOP)
        elif engaged:
            cut = which != "emergency stop" or helm.alarms.reactions[STOP] == "zero"
            if cut or helm.grounded or not helm.mode.needs_odometry:
                helm.disarm(self._stopped())
            helm.alarms.trip(STOP, self._stopped())
        self.settle()

    def battery(self, voltage: float | None, charge: float | None) -> None:
        options, now = self._helm.vehicle.failsafe, self._helm.watch.now
        self._low = ""
        if voltage and voltage < (options.low_voltage or 0.0):
            self._low = f"the battery is low, at {voltage:.3g} V"
        elif charge is not None and charge < options.low_charge:
            self._low = f"the battery is low, at {charge:.0%}"
        self._low_since = min(self._low_since, now) if self._low else inf
        if now - self._low_since >= _LOW_FOR:  # A burst of thrust sags it for less long.
            self._helm.alarms.trip(BATTERY, self._low)

    def unfit(self) -> str:
        """Why it could not be armed wherever it is."""
        helm = self._helm
        if helm.dynamics.flies and not helm.able.holds_height:
            weight = helm.dynamics.net_weight
            return f"its thrusters cannot hold up its {weight:.3g} N and stay level"
        if max(map(abs, helm.sticks)) > _OFF_CENTRE:
            return "the sticks are off centre"
        return self._stopped() or (self._low if helm.alarms.reactions[BATTERY] != "off" else "")

    def blind(self) -> str:
        helm = self._helm
        if helm.watch.stale:
            problem = helm.watch.problem
            return "there is no odometry" + (f" that is sound: {problem}" if problem else "")
        if helm.frozen.frozen:
            return "odometry is frozen: it has not changed, although the vehicle should have moved"
        if helm.dynamics.flies and 2 in helm.motion.unknown_position:
            return "odometry does not know its height"
        return ""

    def _judge_odometry(self, repeats: bool, achieved: Array) -> None:
        helm = self._helm
        if (
            helm.grounded
            or helm.stream == WRENCH
            or helm.mode.name in (DISARMED, ThrusterTest.name)
        ):
            helm.frozen.excuse()
        elif repeats:
            limits = helm.vehicle.odometry.timeout, helm.vehicle.failsafe.frozen_distance
            helm.frozen.push(helm.dt, helm.motion, achieved / helm.dynamics.per_axis, *limits)
        if blind := self.blind():
            helm.alarms.trip(ODOMETRY, blind)
        else:
            helm.alarms.clear(ODOMETRY)

    def _make_round(self, achieved: Array) -> None:
        helm = self._helm
        dt = 0.0 if helm.watch.resumed else helm.watch.now - self._looked
        self._looked, mode = helm.watch.now, helm.mode
        if not self._outside():
            helm.alarms.overruled.discard(FENCE)
        elif mode.under_way:
            helm.alarms.trip(FENCE, "it is outside the fence")
        sinks = mode.name == FAILSAFE and helm.alarms.reaction == "descend"
        if helm.dynamics.flies or sinks:
            self._footing.feel(dt, achieved, ends_there=sinks)

    def _outside(self, ignored: tuple[int, ...] = ()) -> bool:
        motion, fence = self._helm.motion, self._helm.vehicle.fence
        if not fence.stands:
            return False
        unknown = (*motion.unknown_position, *ignored, *[2] * self._helm.dynamics.planar)
        unknown += (0, 1) if {0, 1} & {*unknown} else ()
        nearest = swapped(fence.nearest(motion.position), motion.position, unknown)
        return dist(nearest, motion.position) > _OUTSIDE

    def _unready_to_tune(self) -> str:
        helm = self._helm
        if not helm.mode.under_way:
            return f"it is in the mode {helm.mode.name}; get it under way first"
        if helm.motion.unknown_position or helm.motion.unknown_velocity:
            return "autotune needs its whole position and velocity"
        return ""

    def _misplaced(self) -> str:
        helm = self._helm
        on_ground = helm.dynamics.flies and helm.contact.still
        if on_ground and self._footing.overturned:
            return "it lies on its side"
        outside = helm.alarms.reactions[FENCE] != "off" and self._outside((2,) * on_ground)
        return "it is outside the fence" if outside else ""

    def _lose_source(self) -> None:
        helm = self._helm
        kind, name = helm.stream, helm.sources.last or "the source"
        helm.end_stream()
        # A twist or a wrench that runs out ends in a hold as it is, and needs no alarm for that.
        if kind == STICKS or helm.alarms.reactions[SOURCE] != "hold":
            helm.alarms.trip(SOURCE, f"{name} has stopped sending its {kind}")

    def _refusal(self, source: str, kind: str) -> str:
        helm = self._helm
        if reason := self._outranked(source):
            return reason
        if kind == WRENCH and helm.vehicle.output.level == "rates":
            return _RATES_ONLY
        standing = helm.alarms.standing
        for cause in (STOP, BATTERY, *[FENCE] * self._outside()):
            if cause in standing:
                return f"it is in failsafe: {standing[cause].reason}"
        for mode in [self._machine.modes[helm.chosen], *[helm.mode] * (not helm.mode.under_way)]:
            if kind not in mode.obeys:
                return f"the mode {mode.name} takes no {kind}"
        return ""

    def _outranked(self, source: str) -> str:
        sources = self._helm.sources
        outranked = sources.outranked(source, self._helm.watch.now)
        return f"{sources.last} is in command" if outranked else ""

    def _stopped(self) -> str:
        return f"the {min(self.stops)} is engaged" if self.stops else ""
