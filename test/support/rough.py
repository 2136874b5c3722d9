"""A flight on the rough plant, in which orders, stops and sensor faults come at random."""

import random
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np

from pid_thrust import Vehicle
from support.faults import knowing, misturned, offset, reframed, silent
from support.witness import LINGERS, Witness

CONDITIONS = {
    "x500-outdoors": (50, 0.5, {"floor": 0.0, "legs": {}}),
    "x500-motion_capture": (100, 0.2, {"floor": 0.0}),
    "firefly-outdoors": (100, 0.5, {"floor": 0.0}),
    "bluerov2-pool": (30, 0.2, {"floor": -3.0}),
    "bluerov2_heavy-pool": (30, 0.1, {}),
    "bluerov2_heavy-sea": (30, 0.5, {"position": [0, 0, -6]}),
    "otter-sea": (20, 2.0, {}),
    "milliampere-sea": (10, 1.0, {}),
    "astrobee-motion_capture": (30, 0.1, {}),
}
"""By vehicle and preset: odometry's rate, the tolerance in m, and more keys for the plant."""
FENCES = {"x500-motion_capture": 4.0, "bluerov2-pool": 2.0, "milliampere-sea": 8.0}
"""Their radii, in m."""


@cache
def rough_vehicle(conditions):
    (name, preset), (rate, tolerance, plant) = conditions.split("-"), CONDITIONS[conditions]
    options = {"odometry.rate": rate, "guidance.arrival_radius": tolerance}
    options |= {"fence.radius": FENCES[conditions]} if conditions in FENCES else {}
    return Vehicle.load(name, options, {"plant": {"preset": preset, **plant}})


def frozen(restamped):
    first = []

    def fault(state):
        first[:] = first or [state]
        return replace(first[0], stamp=state.stamp) if restamped else first[0]

    return fault


OUTLIERS = {
    "position": lambda by: offset("position", by),
    "linear_velocity": lambda by: offset("linear_velocity", by),
    "angular_velocity": lambda by: offset("angular_velocity", by),
    "attitude": lambda by: misturned(np.linalg.norm(by), np.divide(by, np.linalg.norm(by))),
}


class RoughFlight(Witness):
    """Each act is a method, and `script` lists them with their arguments, to be played again."""

    def __init__(self, conditions, seed=0):
        super().__init__(rough_vehicle(conditions).overlaid({"plant.seed": seed}), twinned=True)
        self.script, self._frames, self._streams = [], [], {}
        self._fault, self._fault_ends = None, -inf
        self.fly(0.6)
        self.tell("arm")

    def play(self, *acts):
        for act in acts:
            self.script.append(act)
            try:
                getattr(self, act[0])(*act[1:])
            except AssertionError as error:
                acts = "".join(f"\n    {act}," for act in self.script)
                raise AssertionError(f"{error}\nat {self.plant.time:.2f} s of{acts}") from error

    def fly(self, duration):
        for _ in range(max(round(duration / self.dt), 1)):
            now, state = self.plant.time, self.plant.receive()
            for source, (ends, *order) in [*self._streams.items()]:
                if now < ends and round(now / self.dt) % round(0.1 / self.dt) == 0:
                    self.give(source, *order)
            for fault in [*self._frames, *[self._fault] * (now < self._fault_ends)]:
                state = state and fault(state)
            command = self.step(now, state)
            self.plant.command(command.forces, command.angles)
            self.plant.step(self.dt)

    def give(self, source, name, arguments):
        if isinstance(arguments, dict):
            return self.order(source, name, **arguments)
        return self.order(source, name, *arguments)

    def repeat(self, duration, source, *order):
        """At 10 Hz, in place of whatever that source was repeating."""
        self._streams[source] = self.plant.time + duration, *order
        self.give(source, *order)

    def let_go(self, source):
        self._streams.pop(source, None)
        self.order(source, "release")

    def drain(self, charge):
        """A battery is reported again and again."""
        for _ in range(3):
            self.tell("set_battery", None, charge)
            self.fly(1.1 if charge < 0.5 else 0.0)

    def silence(self, duration):
        self._suffer("silence", silent, duration)

    def outliers(self, frames, field, by):
        self._suffer("outliers", OUTLIERS[field](by), frames * self.dt)

    def unknown(self, duration, position, velocity):
        """Only these axes stay known."""
        self._suffer("unknown", knowing(position, velocity), duration)

    def freeze(self, duration, restamped):
        self._suffer("freeze", frozen(restamped), duration)

    def reset(self, by, yaw):
        self._frames.append(reframed(by, yaw))
        self.happen("reset", max(self._fault_ends - self.plant.time, 0.0) + LINGERS)

    def calm(self, longest):
        """Left alone, every order that has somewhere to go ends, or says what it waits for."""
        self._streams, self._fault_ends, ends = {}, -inf, self.plant.time + longest
        self.fly(0.6)
        while owed := [
            promise
            for id, promise in self.active.items()
            if (promise.position or promise.name == "land" or promise.name.startswith("set_"))
            and not self.pilot.outcome(id).reason
        ]:
            assert self.plant.time < ends, f"{owed} neither ended nor said why"
            self.fly(0.2)

    def _suffer(self, name, fault, duration):
        now = self.plant.time
        # A position does jump when it thaws. Nothing tells an outlier that ends a gap from a reset,
        # and a gap may put off the news of one.
        ends_gap = name == "outliers" and now < self._fault_ends + 3 * self.dt
        if name == "freeze" or ends_gap or now < self.until.get("reset", -inf):
            self.happen("reset", duration + LINGERS)
        self._fault, self._fault_ends = fault, now + duration
        self.happen(name, duration + LINGERS)


class Chance(random.Random):
    """Makes up the acts of a flight. Goals are near enough that many are reached."""

    def __init__(self, flight, seed):
        super().__init__(seed)
        self.flight, self.scale = flight, flight.pilot.vehicle.guidance.arrival_radius

    def acts(self, duration):
        while self.flight.plant.time < duration:
            kinds = {self.goal: 5, self.stream: 2, self.call: 2, self.fault: 3, self.stop: 0.7}
            (kind,) = self.choices([*kinds], [*kinds.values()])
            yield from self.mend() if self.random() < 0.6 else ()
            yield kind()
            yield "fly", self.choice([0.0, 0.1, 0.3, 0.7, 1.5, 3.0])

    def mend(self):
        """Do as an operator would, so that most of the time is spent under way."""
        pilot, flight = self.flight.pilot, self.flight
        if pilot.mode == "disarmed":
            yield "drain", 1.0
            yield from (("tell", stop, False) for stop in ("emergency_stop", "set_kill_switch"))
            yield "tell", "arm"
        if pilot.mode in ("assisted", "manual"):
            yield "give", "pilot", "set_mode", ("autonomous",)
        if pilot.mode == "landed":
            x, y, z = self.place(0.0)
            yield "give", "", "set_target", {"position": (x, y, z + self.choice([1.0, 3.0]))}
            yield "fly", 2.0 + flight.dt

    def vector(self, size):
        return tuple(round(self.uniform(-size, size), 2) + 0.001 for _ in range(3))

    def place(self, size=None):
        size = self.scale * self.choice([0.5, 2, 4]) if size is None else size
        return tuple(np.add(self.flight.believed.position, self.vector(size)).round(2).tolist())

    def source(self):
        return self.choice(["", "", "pilot"])

    def goal(self):
        yaw, tolerance = round(self.uniform(-3, 3), 2), self.scale * self.choice([0.7, 2])
        order = self.choice([
            ("set_target", {"position": self.place()}),
            ("set_target", {"position": self.place(), "tolerance": tolerance}),
            ("set_target", {"position": self.place(), "yaw": yaw}),
            ("set_target", {"yaw": yaw}),
            ("follow_path", ([self.place(), self.place()],)),
            ("track", ([1.0, 3.0], [self.place(), self.place()])),
            ("face", (self.place(),)),
            ("circle", (2 * self.scale, self.scale, 0.0, self.place())),
            ("hold", ()),
            ("land", ()),
        ])  # fmt: skip
        if order[0] == "set_target" and self.random() < 0.3:
            return "repeat", self.choice([2.0, 8.0]), "", *order
        return "give", self.source(), *order

    def stream(self):
        dynamics = self.flight.pilot.dynamics
        order = self.choice([
            ("set_twist", (self.vector(2 * self.scale), self.vector(0.5))),
            ("set_sticks", ((*self.vector(0.6), 0, 0, self.vector(0.5)[0]),)),
            ("set_sticks", ((0,) * 6,)),
            *[("set_wrench", (self.vector(0.3 * dynamics.mass.x), (0, 0, 0)))] * (not dynamics.flies),
        ])  # fmt: skip
        return "repeat", self.choice([0.3, 1.0, 3.0]), self.source(), *order

    def call(self):
        modes = ["autonomous", "assisted", "manual"]
        ids = [*self.flight.active, *[*self.flight.ended][-1:]] or [1]
        return self.choice([
            ("let_go", self.source()),
            ("give", "", "cancel", (self.choice(ids),)),
            ("give", self.source(), "set_mode", (self.choice(modes),)),
            ("give", "", "set_mode", ("thruster_test" * (self.flight.pilot.mode != "disarmed"),)),
        ])  # fmt: skip

    def fault(self):
        duration, size = self.choice([0.1, 0.4, 0.8, 2.0, 2.0, 12.0]), self.choice([0.5, 3, 50])
        known = self.choice([("z", ""), ("z", "z"), ("z", "xyz"), ("xy", "xyz"), ("xyz", "")])
        return self.choice([
            ("silence", duration),
            ("outliers", self.randint(1, 3), self.choice([*OUTLIERS]), self.vector(size)),
            ("reset", self.vector(size), self.choice([0.0, 0.0, 0.4, 3.0])),
            ("unknown", duration, *known),
            ("freeze", duration, self.random() < 0.5),
        ])  # fmt: skip

    def stop(self):
        stops = [("tell", stop, True) for stop in ("emergency_stop", "set_kill_switch")]
        return self.choice([*stops, ("tell", "disarm"), ("drain", 0.05)])


def ordeal(conditions, seed, duration):
    flight = RoughFlight(conditions, seed)
    for act in Chance(flight, f"{conditions} {seed}").acts(duration):
        flight.play(act)
    flight.play(("calm", 90.0), ("finish",))
    return flight
