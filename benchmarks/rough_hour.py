"""An hour of ordinary work under each vehicle's rough preset, with nothing broken.

Whatever the autopilot reports is therefore false. Ends with exit status 1 if it reported anything.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from common import print_table

from pid_thrust import Autopilot, Plant, Vehicle
from pid_thrust.config.presets import PRESETS
from pid_thrust.config.shipped import shipped_vehicles
from pid_thrust.signals import Array
from pid_thrust.vehicle.dynamics import Dynamics

ALARM, FINDING = "Alarms", "Findings"
LANDING, TAKE_OFF, STUCK = "False landings", "False take-offs", "Failed landings or take-offs"
KINDS = ALARM, FINDING, LANDING, TAKE_OFF, STUCK

_RATES = {"pool": 30.0, "sea": 30.0}
"""In Hz: odometry's, where it is not the default."""
_LEGS = {"span": 0.3, "height": 0.12}
_AIRBORNE = 0.1
"""In m: the feet are clear of the floor."""
_SETTLING = 1.0
"""In s: a flyer stands disarmed while its legs take its weight."""
_PATIENCE = 60.0
"""In s: the longest that a landing or a take-off may last."""


class Incident(NamedTuple):
    time: float
    kind: str
    detail: str
    order: str
    """The one that stood."""


def rough_presets(vehicle: Vehicle) -> list[str]:
    if vehicle.body.planar:
        return ["sea"]
    if not vehicle.environment.gravity:
        return ["motion_capture"]
    return ["outdoors"] if Dynamics(vehicle.body, vehicle.environment).flies else ["pool", "sea"]


class Shift:
    """A vehicle that is given random orders, and the record of what it wrongly said or did."""

    def __init__(self, name: str, preset: str, seed: int = 0) -> None:
        vehicle, self._random = Vehicle.load(name), np.random.default_rng(seed)
        self._flies = Dynamics(vehicle.body, vehicle.environment).flies
        self._low, self._high, self._speed = _workspace(vehicle, self._flies)
        plant: dict[str, object] = {"preset": preset, "seed": seed}
        if self._flies:
            plant |= {"floor": 0.0, "legs": _LEGS}
        else:
            plant["position"] = ((self._low + self._high) / 2).tolist()
        told = {"odometry.rate": _RATES.get(preset, vehicle.odometry.rate)}
        if vehicle.body.planar and (waves := PRESETS[preset].get("waves")):
            told["environment.wave_period"] = waves["period"]
        self._vehicle = vehicle.overlaid(told, {"plant": plant})
        self.incidents: list[Incident] = []
        self.orders = self.landings = self.samples = self.skipped = 0
        self._start(0.0)

    def work(self, duration: float) -> None:
        """After a failsafe or a disarm, the vehicle starts afresh."""
        moves = [self._go_to, self._go_to, self._follow_path, self._twist, self._steer, self._hold]
        while self.plant.time < duration:
            if self._halted:
                self._start(self.plant.time)
            elif self._grounded:
                self._idle_and_take_off()
            elif self._flies and self._random.random() < 0.25:
                self._land()
            else:
                moves[self._random.integers(len(moves))]()

    def _start(self, time: float) -> None:
        self.pilot, self.plant = Autopilot(self._vehicle), Plant(self._vehicle)
        self.plant.time, self._grounded, self._order = time, self._flies, "arm"
        self._present: set[tuple[str, str]] = set()
        self._halted = False
        for _ in range(round(_SETTLING * self._vehicle.odometry.rate) * self._flies):
            self._step()
        self.pilot.arm()
        self._run(2.0)

    def _go_to(self) -> None:
        """The next order often comes before this one is done."""
        point, yaw = self._point(), self._random.uniform(-np.pi, np.pi)
        self._note(f"go to {point.round(1)}")
        self.pilot.set_target(position=point, yaw=yaw if self._random.random() < 0.5 else None)
        self._run(self._random.uniform(3, 30))

    def _follow_path(self) -> None:
        self._note("follow a path")
        self.pilot.follow_path([self._point() for _ in range(3)])
        self._run(self._random.uniform(10, 30))

    def _twist(self) -> None:
        linear = self._random.uniform(-1, 1, 3) * [self._speed, self._speed, 0.0]
        angular = [0.0, 0.0, self._random.uniform(-0.3, 0.3)]
        self._note(f"twist {linear.round(1)}, {angular[2]:.2f} rad/s")
        self._run(self._random.uniform(2, 8), lambda: self.pilot.set_twist(linear, angular))
        self.pilot.release()

    def _steer(self) -> None:
        sticks = self._random.uniform(-1, 1, 6) * [1, 1, 0, 0, 0, 1]
        self._note(f"sticks {sticks.round(1)}")
        self._run(self._random.uniform(2, 8), lambda: self.pilot.set_sticks(sticks))
        self.pilot.release()
        self._run(2.0)
        if not self._halted:
            self.pilot.set_mode("autonomous")

    def _hold(self) -> None:
        self._note("hold")
        self.pilot.hold()
        self._run(self._random.uniform(5, 30))

    def _land(self) -> None:
        self._note("land")
        self.pilot.land()
        self._await(lambda: self.pilot.mode == "landed", "it did not land")
        self._grounded, self.landings = True, self.landings + 1

    def _idle_and_take_off(self) -> None:
        self._order = "idle"
        self._run(self._random.uniform(3, 30))
        if not self._halted:
            point, self._grounded = self._point(), False
            self._note(f"take off to {point.round(1)}")
            self.pilot.set_target(position=point)
            self._await(lambda: self._clearance > self._low[2] / 2, "it did not take off")
            self._run(3.0)

    def _point(self) -> Array:
        return self._random.uniform(self._low, self._high)

    def _note(self, order: str) -> None:
        self._order, self.orders = order, self.orders + 1

    @property
    def _clearance(self) -> float:
        return float(self.plant.state.position[2]) - _LEGS["height"]

    def _await(self, done: Callable[[], bool], failure: str) -> None:
        end = self.plant.time + _PATIENCE
        while not (done() or self._halted):
            self._run(0.1)
            if self.plant.time > end:
                self.incidents.append(Incident(self.plant.time, STUCK, failure, self._order))
                self._halted = True

    def _run(self, duration: float, each_step: Callable[[], object] = lambda: None) -> None:
        for _ in range(round(duration * self._vehicle.odometry.rate)):
            if self._halted:
                return
            each_step()
            self._step()
            self._watch()

    def _step(self) -> None:
        pilot, plant = self.pilot, self.plant
        command = pilot.step(plant.time, sample := plant.receive())
        plant.command(command.forces, command.angles)
        plant.step(1 / self._vehicle.odometry.rate)
        self.samples += sample is not None
        self.skipped += sample is not None and bool(pilot.dropped)

    def _watch(self) -> None:
        """Each thing counts once, when it begins."""
        pilot, present = self.pilot, {(FINDING, finding) for finding in self.pilot.findings}
        if pilot.mode in ("failsafe", "disarmed"):
            present.add((ALARM, f"{pilot.mode}: {pilot.reason}"))
        if pilot.mode == "landed" and self._clearance > _AIRBORNE:
            present.add((LANDING, f"landed, {self._clearance:.2f} m up"))
        elif self._grounded and (pilot.mode != "landed" or self._clearance > _AIRBORNE):
            present.add((TAKE_OFF, f"{pilot.mode}, {self._clearance:.2f} m up"))
        for kind, detail in sorted(present - self._present):
            self.incidents.append(Incident(self.plant.time, kind, detail, self._order))
            self._halted |= kind != FINDING
        self._present = present


def _workspace(vehicle: Vehicle, flies: bool) -> tuple[Array, Array, float]:
    """Two corners of the box in which targets lie, and the greatest speed of a twist."""
    if flies:
        return np.array([-15.0, -15.0, 2.0]), np.array([15.0, 15.0, 10.0]), 3.0
    if vehicle.body.planar:
        return np.array([-20.0, -20.0, 0.0]), np.array([20.0, 20.0, 0.0]), 1.0
    if vehicle.environment.gravity:
        return np.array([-5.0, -5.0, -6.0]), np.array([5.0, 5.0, -1.0]), 0.5
    return np.full(3, -1.0), np.full(3, 1.0), 0.1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vehicles", nargs="*", default=list(shipped_vehicles()))
    parser.add_argument("--minutes", type=float, default=60.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--preset", choices=list(PRESETS), help="by default, each that suits")
    given, told = parser.parse_args(), list[str]()

    def row(name: str, preset: str) -> list[object]:
        shift = Shift(name, preset, given.seed)
        shift.work(60 * given.minutes)
        for time, _, detail, order in shift.incidents:
            told.append(f"{name}, {preset}, at {time:.2f} s, during `{order}`: {detail}")
        counts = Counter(incident.kind for incident in shift.incidents)
        skipped = f"{shift.skipped} of {shift.samples:,}"
        return [name, preset, shift.orders, shift.landings, *(counts[k] for k in KINDS), skipped]

    rows = (
        row(name, preset)
        for name in given.vehicles
        for preset in ([given.preset] if given.preset else rough_presets(Vehicle.load(name)))
    )
    print_table(["Vehicle", "Preset", "Orders", "Landings", *KINDS, "Samples skipped"], rows)
    print(*told, sep="\n")
    return int(bool(told))


if __name__ == "__main__":
    sys.exit(main())
