"""What a vehicle can do with the thrusters that it has now."""

from dataclasses import dataclass

from pid_thrust.geometry import Matrix, Rotation, Vector
from pid_thrust.signals import Array
from pid_thrust.vehicle.envelope import Envelope


@dataclass(frozen=True)
class Nose:
    """The line along which it pushes best, for a vehicle that can turn that line."""

    axis: int
    direction: Vector
    forward: float
    backward: float
    """The force that it has each way."""
    flat: bool
    """Whether it points by its heading alone."""
    needed: bool
    """Whether there are ways in which it cannot push without turning."""


@dataclass(frozen=True)
class Capability:
    """Gains and moves are derived from this, never from what kind of vehicle it is."""

    driven: tuple[int, ...]
    """The axes, of fx to tz, that the controller commands."""
    tilts: bool
    """Whether it moves sideways by leaning the thrust that holds it up, or down."""
    up_axis: int
    up_body: Vector
    """The body direction that is vertical at rest."""
    upright: Rotation
    """Its attitude at rest, at a yaw of zero."""
    holds_height: bool
    spare: Array
    """For fx to tz, what thrust is left at rest, backward and forward, as two sizes."""
    acceleration: Array
    """For fx to tz, the acceleration that it has both ways."""
    lag: Array
    """For fx to tz, the time constant of the thrusters that drive it."""
    ways: tuple[str, ...]
    """Those of "-fx", "+fx" and so on, in which it has thrust to spare."""
    forces: Envelope
    """The force that is left at rest, in every direction, with no torque."""
    spill: Matrix
    """The torque that comes with a force. Only the rows of undriven axes are not zero."""
    nose: Nose | None = None
    holds_heading: bool = True
    """False if it can only damp its yaw rate, with what staying upright leaves."""

    @property
    def level_axes(self) -> list[int]:
        """The two force axes that are horizontal at rest."""
        return [axis for axis in range(3) if axis != self.up_axis]

    @property
    def moves_level(self) -> bool:
        """Whether it can push horizontally, by a thruster or by tilting."""
        return self.tilts or any(axis in self.driven for axis in self.level_axes)

    @property
    def heading_only(self) -> bool:
        """Whether its tilt is not its own to choose."""
        return self.tilts or not {3, 4} & {*self.driven}

    @property
    def stick_axes(self) -> list[int]:
        """The body axes for forward, left and up."""
        return [*self.level_axes, self.up_axis]

    def by_stick(self, axis: int, deflection: float) -> float:
        """That fraction, from -1 to 1, of what is spare along one of fx to tz."""
        return deflection * float(self.spare[axis, int(deflection > 0.0)])

    def mask(self, first: int) -> Vector:
        """1 for each driven axis and 0 for the others: forces from axis 0, torques from 3."""
        return Vector(*(float(first + axis in self.driven) for axis in range(3)))
