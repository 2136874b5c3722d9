"""An autopilot on a plant, and what must be true of it after every step and every call.

The checks know only what a bystander could: the calls, the odometry and the plant's true state.
"""

import re
from dataclasses import dataclass
from math import dist, inf

import numpy as np

from pid_thrust import Autopilot, Plant
from pid_thrust.geometry import Rotation, wrap, yaw_of
from support.vehicles import limits

ALOFT = 0.15
"""In m above where it would stand: more than a bounce."""
ALIGNED = 0.05
"""In rad: the manual's tolerance in attitude."""
CATCHING = 0.5
"""In s. The manual lets a flyer that is armed at rest count as landed until it is seen to fall."""
LINGERS = 3.0
"""In s: how long after a fault has ended it may still be what raises an alarm."""

STREAMS = ("set_twist", "set_wrench", "set_sticks")
SENSOR_FAULTS = ("silence", "outliers", "reset", "unknown", "freeze")

# For a change of mode, the happenings of which one must have come just before. They are looked up
# by the words of its cause, or else by the modes that it leaves and enters.
STOPS = {
    "^it was told to disarm": ["disarm"],
    "^the emergency stop is engaged": ["emergency_stop"],
    "^the kill switch is engaged": ["set_kill_switch"],
}
DISARMING_FAILSAFES = {
    "^it had no odometry for": ["failsafe.blind_time"],
    "^it gave no thrust for": ["failsafe.rearm_time"],
}
BY_WORDS = STOPS | DISARMING_FAILSAFES | {
    "^it landed, since": ["ground"],
    "lies on its side": ["overturned"],
    "gave order": ["order"],
    "was cancelled": ["cancel"],
    "let go": ["release"],
    "has stopped sending": ["stream ran out"],
    "^the battery is low": ["low battery"],
    "the fence": ["near the fence"],
    "its position jumped": ["reset"],
    "^(there is no )?odometry": SENSOR_FAULTS,
    "from where its thrust pushes": SENSOR_FAULTS,
    "alarm is over": ["failsafe"],
}  # fmt: skip
BY_MODES = {
    "disarmed ": ["arm"],
    " landed": ["ground"],
    " landing": ["told to land"],
    "landed take_off": ["told to move"],
    "(landed|take_off) (autonomous|assisted|manual)": ["air"],
}


@dataclass
class Promise:
    """An accepted order, and what `arrived` would claim of it."""

    name: str
    position: tuple | None = None
    yaw: float | None = None
    tolerance: float | None = None

    @property
    def only_turns(self):
        return self.name == "face" or (self.yaw is not None and self.position is None)

    @property
    def only_moves(self):
        return self.position is not None and self.yaw is None


def promise_of(name, args, keywords):
    if name == "set_target" and keywords.get("velocity") is None:
        return Promise(name, *map(keywords.get, ("position", "yaw", "tolerance")))
    if name in ("follow_path", "track"):
        return Promise(name, args[name == "track"][-1])
    return Promise(name)


class Witness:
    """With `twinned`, a second autopilot is told everything but the orders that were refused."""

    def __init__(self, vehicle, twinned=False, physical=True):
        self.pilot, self.plant = Autopilot(vehicle), Plant(vehicle)
        self.twin = Autopilot(vehicle) if twinned else None
        self.dt, self.limits = 1 / vehicle.odometry.rate, limits(vehicle)
        self.active, self.ended, self.changes = {}, {}, []
        self.latest, self.refusals = None, 0
        self.sample = self.believed = None
        """The last odometry, and the last of which nothing was said to be dropped."""
        self.physical = physical
        """Whether the autopilot has been shown only this plant, so that it can know the truth."""
        self.until = {}
        """For each happening, the time up to which it explains a change of mode."""
        self._measured, self._alarms, self._armed_at, self._told = set(), set(), -inf, {}
        self._seen_at = self._thrust_at = self._streamed_at = 0.0

    def step(self, t, state):
        command = self.pilot.step(t, state)
        forces, (low, high), progress = command.forces, self.limits, self.pilot.progress
        assert (low <= forces).all() and (forces <= high).all()
        assert np.isfinite([*command.angles, progress.done]).all()
        assert self.pilot.mode != "disarmed" or not forces.any()
        if self.twin:
            same = np.array_equal(self.twin.step(t, state).forces, forces)
            assert same and self.twin.mode == self.pilot.mode, "a refused order changed the flight"
        if state is not None:
            self.sample = state
            if not self.pilot.dropped:
                self.believed = state
                self._measured |= {*np.flatnonzero(state.position_known)}
        self._check()
        if forces.any() or self.pilot.mode == "disarmed":
            self._thrust_at = self.plant.time
        if progress.arrived and self.latest:
            id, promise = self.latest
            status = self.pilot.outcome(id).status
            assert status in ("active", "arrived"), "arrived is left over"
            if status == "active" or self.believed is self.sample:  # It may outlast an outlier.
                self._check_arrival(promise, self.sample)
        return command

    def order(self, source, name, *args, **keywords):
        """Returns its id, if it is accepted."""
        before, give = self._shown(), lambda p: getattr(p.source(source), name)(*args, **keywords)
        try:
            answer = give(self.pilot)
        except ValueError:
            answer = None
        else:
            if answer is None:  # A release or a report cannot be refused.
                self._repeat(name, give)
                return None
        if not (answer and answer.accepted):
            assert not answer or (answer.reason and answer.id is None)
            assert self._shown() == before, "a refused order changed something"
            self.refusals += 1
            return None
        assert not self.twin or give(self.twin) == answer, "a refused order let another through"
        promise = promise_of(name, args, keywords)
        if name != "cancel":
            assert answer.id not in self.active | self.ended, "an id was given twice"
            self.active[answer.id] = promise
            self.happen("order")
        if name not in ("cancel", "set_mode", "set_sticks"):
            self.latest = answer.id, promise
        if name not in ("cancel", "set_mode", "hold"):
            self.happen("told to land" if name == "land" else "told to move", inf)
        if name in STREAMS:
            self._streamed_at = self.plant.time
        self.happen(name)
        self._check(promise)
        return answer.id

    def tell(self, name, *args):
        """Any call that is not an order."""
        try:
            getattr(self.pilot, name)(*args)
        except ValueError:
            return
        self.limits, self._told[name] = limits(self.pilot.vehicle), args
        self._repeat(name, lambda pilot: getattr(pilot, name)(*args))

    def happen(self, name, lasting=0.0):
        self.until[name] = max(self.until.get(name, -inf), self.plant.time + lasting)

    def finish(self):
        self.tell("disarm")
        assert not self.active, "an order outlasted the flight"
        assert all(self.pilot.outcome(id) == self.ended[id] for id in [*self.ended][-900:])

    @property
    def height(self):
        options = self.pilot.vehicle.plant
        if options.floor is None:
            return inf
        return self.plant.state.position[2] - options.floor - getattr(options.legs, "height", 0.0)

    def _repeat(self, name, call):
        if self.twin:
            call(self.twin)
        self.happen(name)
        self._check(Promise(name))

    def _shown(self):
        pilot = self.pilot
        progress, outcomes = pilot.progress, [pilot.outcome(id) for id in self.active]
        said = pilot.mode, pilot.reason, pilot.commander, pilot.order_age, pilot.mode_changes
        return *said, progress, pilot.goal[0], outcomes

    def _check(self, call=None):
        """`call` is what has just been said to the autopilot, if it was not a step."""
        changed = self._check_mode()
        for id in [*self.ended][-3:]:
            assert self.pilot.outcome(id) == self.ended[id], "an outcome was not final"
        for id, promise in [*self.active.items()]:
            if (outcome := self.pilot.outcome(id)).status != "active":
                self.ended[id] = outcome
                self._check_outcome(self.active.pop(id), outcome, call, changed)
            else:
                assert promise.name != "set_mode", "a choice of mode has nowhere to go"

    def _check_outcome(self, promise, outcome, call, mode_changed):
        if outcome.status == "arrived":
            return self._check_arrival(promise, self.sample)
        assert outcome.reason, f"{promise} ended with no reason"
        if outcome.status == "cancelled":
            assert call and call.name in ("cancel", "release"), f"nobody cancelled {promise}"
        elif outcome.status == "replaced":
            assert call or mode_changed, f"nothing replaced {promise}"
            beside = call and (
                (call.only_turns and promise.only_moves) or (call.only_moves and promise.only_turns)
            )
            assert mode_changed or not beside, f"{call} has no axis of {promise}"
        else:
            assert outcome.status == "aborted"

    def _check_arrival(self, promise, sample):
        assert promise.name not in STREAMS, "a stream has nowhere to arrive"
        vehicle = self.pilot.vehicle
        if promise.name == "land" and self.physical:
            assert self.pilot.mode in ("landed", "disarmed"), "a landing arrived in flight"
        if promise.position is not None:
            axes = range(2 if vehicle.body.planar else 3)
            axes = [axis for axis in axes if axis in self._measured or promise.position[axis]]
            assert all(sample.position_known[axis] for axis in axes), f"{promise} arrived unseen"
            off = dist(*([p[axis] for axis in axes] for p in (promise.position, sample.position)))
            tolerance = promise.tolerance or vehicle.guidance.arrival_radius
            assert off <= tolerance, f"{promise} arrived {off:.3g} m off"
        if promise.yaw is not None and self.physical:
            off = abs(wrap(yaw_of(sample.orientation) - promise.yaw))
            tilt = np.arccos(min(Rotation(*sample.orientation).vertical().z, 1.0))
            # Two ways to define the heading of a tilted body differ by up to tilt² / 2.
            assert off <= ALIGNED + tilt**2 / 2, f"{promise} arrived {off:.3g} rad off"

    def _check_mode(self):
        """Returns whether it has changed."""
        new = [c for c in self.pilot.mode_changes[-9:] if c.number > len(self.changes)]
        mode = self.changes[-1].after if self.changes else "disarmed"
        if self.physical:
            self._look_around(mode)
        for change in new:
            assert change.before == mode and change.cause, f"{change} does not explain itself"
            self.changes.append(change)
            mode = change.after
            if self.physical:
                self._check_cause(change)
        assert self.pilot.mode == mode, f"nothing says why the mode is {self.pilot.mode}"
        if self.physical and mode == "landed" and self.plant.time > self._armed_at + CATCHING:
            assert self.height < ALOFT, f"false landing: landed, {self.height:.2f} m up"
        return bool(new)

    def _check_cause(self, change):
        now = self.plant.time
        if change.before == "disarmed":
            self._armed_at = now
        if change.after == "failsafe":
            self.happen("failsafe")
        waited = change.before == "failsafe" and change.cause in self._alarms
        self._alarms = {*self._alarms, change.cause} if change.after == "failsafe" else set()
        if waited:  # Behind a graver alarm.
            return
        if change.after == "disarmed":
            self.until |= {"told to land": -inf, "told to move": -inf}
        by_words = [facts for words, facts in BY_WORDS.items() if re.search(words, change.cause)]
        modes = f"{change.before} {change.after}"
        by_modes = [facts for pair, facts in BY_MODES.items() if re.search(pair, modes)]
        assert by_words or by_modes, f"{change} has a cause that this test does not know"
        facts = (by_words or by_modes)[0]
        true = any(now <= self.until.get(fact, -inf) + 1e-9 for fact in facts)
        assert true, f"{change} is untrue, {self.height:.2f} m up: no {' or '.join(facts)}"
        if change.after == "disarmed" and self.pilot.dynamics.flies and self.height > ALOFT:
            allowed = any(re.match(words, change.cause) for words in STOPS | DISARMING_FAILSAFES)
            assert allowed, f"false landing: {change}, {self.height:.2f} m up"

    def _look_around(self, mode):
        """Note the happenings that are not calls."""
        now, vehicle, true, told = self.plant.time, self.pilot.vehicle, self.plant.state, self._told
        if mode != "failsafe":
            self._seen_at = now
        fence, place = vehicle.fence, self.sample.position if self.sample else true.position
        reach = np.hypot(*place[:2]) + LINGERS * np.hypot(*true.linear_velocity[:2])
        facts = {
            "failsafe": mode == "failsafe",
            "ground": self.height < ALOFT,
            "air": self.height > 0.01,
            "overturned": Rotation(*true.orientation).vertical().z < 0.7,
            "emergency_stop": told.get("emergency_stop") == (True,),
            "set_kill_switch": told.get("set_kill_switch") == (True,),
            "low battery": (told.get("set_battery", (0, 1))[1] or 0) < vehicle.failsafe.low_charge,
            "stream ran out": now - self._streamed_at > vehicle.commands.timeout - 2 * self.dt,
            "near the fence": reach > (fence.radius or inf) / 4,
            "failsafe.blind_time": now - self._seen_at > vehicle.failsafe.blind_time - 2 * self.dt,
            "failsafe.rearm_time": now - self._thrust_at > vehicle.failsafe.rearm_time - 2 * self.dt,
        }  # fmt: skip
        self.until.update({fact: now for fact, holds in facts.items() if holds})
