"""How well each leg of a flight went."""

from dataclasses import dataclass
from math import degrees, dist, radians

import numpy as np

from pid_thrust.geometry import Rotation
from pid_thrust.signals import Array, Motion, State
from pid_thrust.sim.flight import Flight, Target

NEAR = 0.02
ALIGNED = radians(1.0)
HEADINGS = ("rise", "overshoot", "settling", "steady error", "yaw error", "peak thrust")


@dataclass(frozen=True)
class Figures:
    position_error: float
    """In m, at the end."""
    yaw_error: float
    """In rad, at the end."""
    overshoot: float
    """How far it went past the target, as a share of the move."""
    settling_time: float | None
    """In s, until it was within 2 cm and 1° for good; None if it never was."""
    rise_time: float | None
    """In s, from 10% to 90% of the move; None if there was no move, or it never got so far."""
    peak_thrust: float
    """The largest share of its limit that any thruster was asked for."""

    def cells(self, decimals: int) -> tuple[str, ...]:
        """As text under `HEADINGS`, with this many decimals of a second."""
        rise, settling = (
            "never" if time is None else f"{time:.{decimals}f} s"
            for time in (self.rise_time, self.settling_time)
        )
        errors = f"{1000 * self.position_error:.1f} mm", f"{degrees(self.yaw_error):.2f}°"
        return (rise, f"{self.overshoot:.1%}", settling, *errors, f"{self.peak_thrust:.0%}")


def errors(state: State, target: Target) -> tuple[float, float]:
    """The distance and the angle to go."""
    motion = Motion.of(state)
    turn = motion.orientation.turn_to(Rotation(*target.orientation))
    return dist(motion.position, target.position), turn.norm()


def figures(flight: Flight) -> list[Figures]:
    """One for each leg."""
    starts = np.searchsorted(flight.times, [leg.start for leg in flight.legs]).tolist()
    ends = [*starts[1:], len(flight.times)]
    return [
        _of_leg(flight, leg.target, slice(start, end))
        for leg, start, end in zip(flight.legs, starts, ends, strict=False)
        if end > start
    ]


def thrust_shares(flight: Flight) -> Array:
    """Each force over its thruster's limit."""
    low, high = np.array([(t.min_force, t.max_force) for t in flight.vehicle.thrusters]).T
    limits = np.abs(np.where(flight.forces < 0.0, low, high))
    return np.abs(flight.forces) / np.maximum(limits, 1e-12)


def _of_leg(flight: Flight, target: Target, rows: slice) -> Figures:
    times, offsets = flight.times[rows], flight.positions[rows] - target.position
    distances = np.linalg.norm(offsets, axis=1)
    wanted = Rotation(*target.orientation)
    yaws = np.abs([Rotation(*q).heading_to(wanted) for q in flight.orientations[rows].tolist()])
    (away,) = np.nonzero((distances > NEAR) | (yaws > ALIGNED))
    settled = away[-1] + 1 if len(away) else 0
    past = (offsets @ -offsets[0]).max() / distances[0] ** 2 if distances[0] > NEAR else 0.0
    far, near = (times[distances < share * distances[0]] for share in (0.9, 0.1))
    return Figures(
        rise_time=float(near[0] - far[0]) if len(near) and distances[0] > NEAR else None,
        position_error=float(distances[-1]),
        yaw_error=float(yaws[-1]),
        overshoot=max(float(past), 0.0),
        settling_time=float(times[settled] - times[0]) if settled < len(times) else None,
        peak_thrust=float(thrust_shares(flight)[rows].max()),
    )
