"""The commander: turns orders, alarms and ground contact into events, and events into the mode."""

from pid_thrust.commander.failsafes import FAILSAFES, Latch, Recovery, reaction_to
from pid_thrust.commander.preflight import check_place, check_vehicle
from pid_thrust.commander.sources import Sources
from pid_thrust.commander.standing import StandingOrders
from pid_thrust.commander.transitions import MODES, ROWS, ModeRules
from pid_thrust.goals import LAND, STICKS, WRENCH, Order
from pid_thrust.model.model import Model
from pid_thrust.records import (
    ASSISTED,
    AUTONOMOUS,
    AUTOTUNE,
    BATTERY,
    DISARMED,
    FAILSAFE,
    FENCE,
    LANDED,
    LANDING,
    MANUAL,
    SOURCE,
    STOP,
    THRUSTER_TEST,
    Alarm,
    Alarms,
    Contact,
    Estimate,
    Event,
    Status,
)
from pid_thrust.signals import Answer

EMERGENCY_STOP, KILL_SWITCH = "emergency stop", "kill switch"
_RATES_ONLY = "output.level is rates, so it cannot set torques or single thrusters"
_ACCEPTED = Answer(True, "")


class Commander:
    """`_fire` is the only place where the mode changes, and only by a row of the table."""

    def __init__(self, model: Model) -> None:
        self._model, self._modes = model, dict(MODES)
        self.sources, self._orders = Sources(model.vehicle.commands), StandingOrders()
        self._latch, self._stops = Latch(), set[str]()
        self._estimate, self._alarms, self._contact = Estimate(), Alarms(), Contact()
        self._mode, self._chosen, self._reason = DISARMED, AUTONOMOUS, "it was never armed"
        self._alarm: Alarm | None = None
        self._transitions, self._bumpless, self._grounded = 0, False, False
        self._stepped = self._arm_requested = False

    def configure(self, model: Model) -> None:
        self._model = model

    def add_mode(self, name: str, rules: ModeRules) -> None:
        if name in self._modes:
            raise ValueError(f"there is a mode {name!r} already; give yours another name")
        self._modes[name] = rules

    @property
    def status(self) -> Status:
        orders = self._orders
        return Status(
            mode=self._mode,
            reason=self._reason,
            transitions=self._transitions,
            bumpless=self._bumpless,
            needs_odometry=self._modes[self._mode].needs_odometry,
            grounded=self._grounded,
            due=self._due,
            alarm=self._alarm,
            order=orders.order,
            stream=orders.stream,
            sticks=orders.sticks,
            wrenches=orders.wrenches.at(self._estimate.now) if orders.stream == WRENCH else (),
        )

    def update(self, estimate: Estimate, alarms: Alarms, contact: Contact) -> Status:
        self._estimate, self._stepped = estimate, True
        self.observe(alarms, contact)
        if self._arm_requested:
            self._arm_requested = False
            self.arm()
        if estimate.now > self._orders.expiry:
            self._lose_source()
        if contact.crashed:
            self.disarm("it lies on its side")
        elif contact.touch_down and self._alarm and self._alarm.reaction == "descend":
            self.disarm(f"it landed, since {self._alarm.reason}")
        elif contact.touch_down:
            self._fire(Event.TOUCH_DOWN)
        self._settle()
        return self.status

    def observe(self, alarms: Alarms, contact: Contact) -> None:
        """Latch the alarms that are raised. The mode follows at the next update or order."""
        self._alarms, self._contact = alarms, contact
        for cause, reason in alarms.raised.items():
            if self._mode != DISARMED and (cause != FENCE or self._modes[self._mode].under_way):
                self._latch.trip(cause, reason, self._model)
        if FENCE not in alarms.raised:
            self._latch.rearm(FENCE)

    def handle(self, event: Event | None, reason: str) -> Status:
        """Take what a mode reports: an event, or only a new account of what it is doing."""
        if event is None:
            self._reason = reason
        elif event is Event.FAILURE:
            self._chosen = self._chosen if self._chosen in MODES else AUTONOMOUS
            self._latch.trip(SOURCE, reason, self._model)
            self._settle()
        else:
            self._fire(event, reason)
        return self.status

    def give(self, source: str, order: Order) -> Answer:
        if reason := self._outranked(source) or self._refusal(order.kind):
            return Answer(False, reason)
        self._latch.recover(Recovery.ORDER)
        self._orders.begin(order.kind, self.sources.hear(source, self._estimate.now))
        self._settle()
        if order.kind == LAND and not self._grounded:
            self._fire(Event.LAND)
        elif order.kind != STICKS or any(order.sticks):  # Centred sticks call no landing off.
            self._fire(Event.ORDER)
        self._orders.take(order)
        return _ACCEPTED

    def release(self, source: str) -> None:
        if self.sources.last == source:
            self._orders.end_stream()
            self.sources.step_down()
            self._settle()

    def drop_order(self) -> None:
        self._orders.drop(brake=False)

    def choose(self, source: str, name: str) -> Answer:
        """Raises ValueError if there is no such mode to choose."""
        names = [name for name, rules in self._modes.items() if rules.under_way]
        if name not in (*names, THRUSTER_TEST):
            raise ValueError(f"mode is {name!r}; give one of {', '.join(names)} or thruster_test")
        if reason := self._outranked(source) or self._stopped or self._unready_for(name):
            return Answer(False, reason)
        if name == THRUSTER_TEST:
            self._fire(Event.TEST)
            return _ACCEPTED
        self._chosen = name
        if self._orders.stream not in ("", *self._modes[self._due].obeys):
            self._orders.end_stream()
        self._latch.recover(Recovery.OVERRULE)
        self._latch.recover(Recovery.CHOICE)
        self._fire(Event.ORDER)
        self._settle()
        return _ACCEPTED

    def arm(self) -> Answer:
        model, contact = self._model, self._contact
        if self._mode == THRUSTER_TEST:
            return Answer(False, "the thruster test is running; disarm to end it")
        if self._mode == DISARMED:
            reason = check_vehicle(model, self._orders.sticks, self._stopped, self._alarms)
            if not (reason or self._stepped):
                self._arm_requested = True
                return Answer(True, "it arms at the first step, if that brings a sound state")
            if reason := reason or check_place(model, self._estimate, contact, self._alarms):
                self._reason = reason
                return Answer(False, reason)
            on_ground = model.dynamics.flies and contact.still and not contact.airborne
            self._fire(Event.ARM_ON_GROUND if on_ground else Event.ARM)
        return Answer(True, "armed")

    def disarm(self, reason: str) -> None:
        self._arm_requested = False
        self._fire(Event.DISARM, reason)

    def stop(self, which: str, engaged: bool) -> None:
        self._stops = self._stops | {which} if engaged else self._stops - {which}
        if engaged:
            cuts = which == KILL_SWITCH or reaction_to(STOP, self._model) == "zero"
            if cuts or self._grounded or not self._modes[self._mode].needs_odometry:
                self._fire(Event.DISARM, self._stopped)
            self._latch.trip(STOP, self._stopped, self._model)
        self._settle()

    def _settle(self) -> None:
        """Bring the mode in line with the alarms and the orders."""
        if self._latch.standing:
            self._recover()
        alarm = self._latch.gravest if self._latch.standing else None
        if alarm and self._grounded and BATTERY in self._latch.standing:
            self.disarm(self._latch.standing[BATTERY].reason)
        elif alarm and alarm is not self._alarm:
            stops = self._grounded or self._mode == THRUSTER_TEST
            self._fire(Event.ALARM, f"{alarm.reason} ({'zero' if stops else alarm.reaction})")
            if not FAILSAFES[alarm.cause].keeps_order:
                self._orders.drop()
        elif self._mode == FAILSAFE and not alarm:
            self._fire(Event.RECOVERY_ON_GROUND if self._grounded else Event.RECOVERY)
            self._bumpless = not self._estimate.odometry.resumed
        elif self._mode != self._due:
            self._fire(Event.CHOICE)

    def _recover(self) -> None:
        latch = self._latch
        if self._mode == DISARMED:
            self._latch = Latch()
        latch.recover(Recovery.GONE, *self._alarms.raised, *[STOP] * bool(self._stops))
        if self._grounded:
            latch.recover(Recovery.GROUND)
        if self._mode == LANDING:
            latch.recover(Recovery.LANDING)
        by_hand = not (self._modes[self._due].needs_odometry or self._model.dynamics.flies)
        if by_hand or self._mode == THRUSTER_TEST:
            latch.recover(Recovery.BY_HAND)

    def _fire(self, event: Event, reason: str = "") -> None:
        start = self._mode
        row = ROWS.get((start if start in MODES else AUTONOMOUS, event))
        if row is None:
            return
        if start == self._chosen == AUTOTUNE:  # Whatever ends a run, it does not start again.
            self._chosen = AUTONOMOUS
        self._mode = end = self._due if AUTONOMOUS in row.ends else row.ends[0]
        self._reason, self._bumpless = reason, row.bumpless
        self._transitions += 1
        self._alarm = self._latch.gravest if end == FAILSAFE else None
        self._grounded = end == LANDED or (self._grounded and event in (Event.CLIMB, Event.ALARM))
        if end == DISARMED:
            self._orders.end_stream()
            self._latch = Latch()
            self._chosen = self._chosen if self._chosen in (ASSISTED, MANUAL) else AUTONOMOUS
        if row.drops_order or self._modes[start].takes_over or self._modes[end].takes_over:
            self._orders.drop(brake=end not in (DISARMED, LANDED))

    @property
    def _due(self) -> str:
        taken_over = self._orders.stream == STICKS and self._chosen == AUTONOMOUS
        return self._model.vehicle.piloting.mode if taken_over else self._chosen

    @property
    def _stopped(self) -> str:
        return f"the {min(self._stops)} is engaged" if self._stops else ""

    def _lose_source(self) -> None:
        kind, name = self._orders.stream, self.sources.last or "the source"
        self._orders.end_stream()
        # A twist or a wrench that runs out ends in a hold as it is, and needs no alarm for that.
        if kind == STICKS or reaction_to(SOURCE, self._model) != "hold":
            self._latch.trip(SOURCE, f"{name} has stopped sending its {kind}", self._model)

    def _outranked(self, source: str) -> str:
        outranked = self.sources.outranked(source, self._estimate.now)
        return f"{self.sources.last} is in command" if outranked else ""

    def _refusal(self, kind: str) -> str:
        if kind == WRENCH and self._model.vehicle.output.level == "rates":
            return _RATES_ONLY
        for cause, failsafe in FAILSAFES.items():
            alarm = self._latch.standing.get(cause)
            lasts = cause in self._alarms.raised or Recovery.ORDER not in failsafe.recoveries
            if alarm and failsafe.blocks_orders and lasts:
                return f"it is in failsafe: {alarm.reason}"
        present = self._chosen if self._modes[self._mode].under_way else self._mode
        for name in (self._chosen, present):
            if kind not in self._modes[name].obeys:
                return f"the mode {name} takes no {kind}"
        return ""

    def _unready_for(self, name: str) -> str:
        motion = self._estimate.motion
        if name in (THRUSTER_TEST, AUTOTUNE) and self._model.vehicle.output.level == "rates":
            return _RATES_ONLY
        if name == THRUSTER_TEST and self._mode != DISARMED:
            return "it is armed; disarm it first"
        if name == AUTOTUNE and not self._modes[self._mode].under_way:
            return f"it is in the mode {self._mode}; get it under way first"
        if name == AUTOTUNE and (motion.unknown_position or motion.unknown_velocity):
            return "autotune needs its whole position and velocity"
        return ""
