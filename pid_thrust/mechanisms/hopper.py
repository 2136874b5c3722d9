"""An actor that walks, jumps and falls. It only ever pushes, so a push from outside has its way."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from math import hypot
from typing import ClassVar

from pid_thrust.control.pid import PID
from pid_thrust.control.vector import VectorPID
from pid_thrust.geometry import UP, ZERO, Vector, about, clamp, rotate, scale
from pid_thrust.mechanisms.options import HopperOptions
from pid_thrust.modes.machine import Machine, Mode

GRAVITY = 9.81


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
    position: Vector
    velocity: Vector
    yaw: float
    yaw_rate: float
    grounded: bool


class _OnGround(Mode["Hopper"]):
    name, obeys = "on_ground", ("move", "turn", "jump")
    leads_to: ClassVar[Mapping[str, str]] = {"jump": "the button", "fall": "a ledge"}

    def enter(self, hopper: "Hopper") -> None:
        hopper.jumps_left = 1 + hopper.options.air_jumps

    def update(self, hopper: "Hopper") -> float:
        if not hopper.senses.grounded:
            hopper.jumps_left = 0
            hopper.machine.switch("fall")
        return 0.0


class _Jump(Mode["Hopper"]):
    name, obeys = "jump", ("turn",)
    leads_to: ClassVar[Mapping[str, str]] = {"fall": "let go, or held too long"}

    def enter(self, hopper: "Hopper") -> None:
        self._pid, self._time = PID(**asdict(hopper.options.jump)), 0.0
        hopper.jumps_left -= 1

    def update(self, hopper: "Hopper") -> float:
        options, climb = hopper.options, hopper.senses.velocity[2]
        self._time += hopper.dt
        if not hopper.controls.jump or self._time > options.jump_time + 1e-9:
            hopper.machine.switch("fall")
        return max(
            self._pid.update(hopper.dt, climb, options.jump_speed, feed_forward=GRAVITY), 0.0
        )


class _Fall(Mode["Hopper"]):
    name, obeys = "fall", ("turn", "jump")
    leads_to: ClassVar[Mapping[str, str]] = {"on_ground": "the ground", "jump": "one is left"}

    def update(self, hopper: "Hopper") -> float:
        if hopper.senses.grounded and hopper.senses.velocity[2] < 0.1:
            hopper.machine.switch("on_ground")
        return 0.0


class Hopper:
    """Each mode's `update` gives the upward acceleration that it asks for."""

    controls: Controls
    senses: Senses
    dt: float

    def __init__(self, options: HopperOptions) -> None:
        self.options, self.jumps_left, self._held = options, 0, False
        self._move, self._turn = VectorPID(**asdict(options.move)), PID(**asdict(options.turn))
        self.machine = Machine(self, [_Fall(), _OnGround(), _Jump()])

    def update(self, dt: float, senses: Senses, controls: Controls) -> tuple[Vector, float]:
        """The force in the world frame, and the torque about the vertical."""
        self.dt, self.senses, self.controls = dt, senses, controls
        options, machine = self.options, self.machine
        pressed, self._held = controls.jump and not self._held, controls.jump
        upward = machine.update()
        if pressed and self.jumps_left and "jump" in machine.mode.obeys:
            machine.switch("jump")
            upward = machine.update()
        x, y, _ = self._walk() if "move" in machine.mode.obeys else ZERO
        rate = options.turn_rate * clamp(controls.turn, -1.0, 1.0)
        turning = self._turn.update(dt, senses.yaw_rate, rate) * ("turn" in machine.mode.obeys)
        return scale((x, y, upward), options.mass), options.inertia * turning

    def _walk(self) -> Vector:
        options, controls, (x, y, _) = self.options, self.controls, self.senses.velocity
        stick = (controls.forward, controls.left, 0.0)
        wanted = rotate(
            about(UP, self.senses.yaw), scale(stick, options.speed / max(hypot(*stick), 1.0))
        )
        push = self._move.update(self.dt, (x, y, 0.0), wanted)
        push *= options.max_acceleration / max(hypot(*push), options.max_acceleration)
        self._move.applied(push)
        return tuple(push.tolist())
