"""An actor that walks, jumps and falls. It only ever pushes, so a push from outside has its way."""

from dataclasses import asdict, dataclass
from enum import Enum, auto

from pid_thrust.control.pid import PID
from pid_thrust.control.vector import VectorPID
from pid_thrust.geometry import UP, ZERO, Triple, Vector, about, clamp
from pid_thrust.mechanisms.options import HopperOptions

GRAVITY = 9.81
_LANDING_CLIMB = 0.1
"""In m/s: a hopper that rises faster is leaving the ground that it senses."""


@dataclass(frozen=True)
class Controls:
    """From a player, a recording or an AI alike. The three numbers go from -1 to 1."""

    forward: float = 0.0
    left: float = 0.0
    turn: float = 0.0
    jump: bool = False
    """Whether the button is held."""


@dataclass(frozen=True)
class Senses:
    position: Triple
    velocity: Triple
    yaw: float
    yaw_rate: float
    grounded: bool


class Phase(Enum):
    ON_GROUND = auto()
    JUMP = auto()
    FALL = auto()


def next_phase(phase: Phase, senses: Senses, jump_held: bool) -> Phase:
    """Every transition but the start of a jump, which takes a press of the button."""
    if phase is Phase.JUMP and jump_held:
        return Phase.JUMP
    if senses.grounded and (phase is Phase.ON_GROUND or senses.velocity[2] < _LANDING_CLIMB):
        return Phase.ON_GROUND
    return Phase.FALL


class Hopper:
    """Turns in every phase, walks only on the ground, and pushes upward only in a jump."""

    def __init__(self, options: HopperOptions) -> None:
        self.options, self.phase = options, Phase.FALL
        self._jumps_left, self._jump_time, self._held = 0, 0.0, False
        self._move, self._turn = VectorPID(**asdict(options.move)), PID(**asdict(options.turn))
        self._jump = PID(**asdict(options.jump))

    def update(self, dt: float, senses: Senses, controls: Controls) -> tuple[Vector, float]:
        """The force in the world frame, and the torque about the vertical."""
        options = self.options
        pressed, self._held = controls.jump and not self._held, controls.jump
        self._advance(dt, senses)
        if pressed and self._jumps_left and self.phase is not Phase.JUMP:
            self.phase, self._jump_time = Phase.JUMP, 0.0
            self._jumps_left -= 1
            self._jump.reset()
            self._advance(dt, senses)
        acceleration = ZERO
        if self.phase is Phase.ON_GROUND:
            acceleration = self._walk(dt, senses, controls)
        elif self.phase is Phase.JUMP:
            lift = self._jump.update(
                dt, senses.velocity[2], options.jump_speed, feed_forward=GRAVITY
            )
            acceleration = UP * max(lift, 0.0)
        rate = options.turn_rate * clamp(controls.turn, -1.0, 1.0)
        turning = self._turn.update(dt, senses.yaw_rate, rate)
        return options.mass * acceleration, options.inertia * turning

    def _advance(self, dt: float, senses: Senses) -> None:
        self._jump_time += dt
        jump_held = self._held and self._jump_time <= self.options.jump_time + 1e-9
        before, self.phase = self.phase, next_phase(self.phase, senses, jump_held)
        if self.phase is Phase.ON_GROUND:
            self._jumps_left = 1 + self.options.air_jumps
        elif before is Phase.ON_GROUND:  # It walked off a ledge.
            self._jumps_left = 0

    def _walk(self, dt: float, senses: Senses, controls: Controls) -> Vector:
        stick = Vector(controls.forward, controls.left, 0.0).limited(1.0)
        wanted = about(UP, senses.yaw) @ (stick * self.options.speed)
        asked = self._move.update(dt, Vector(*senses.velocity).horizontal(), wanted)
        push = Vector(*asked.tolist()).limited(self.options.max_acceleration)
        self._move.applied(push)
        return push
