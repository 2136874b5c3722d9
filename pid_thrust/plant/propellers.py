"""What the flow and the surface do to a propeller's thrust."""

from collections.abc import Sequence

import numpy as np

from pid_thrust.config.hardware import Thruster
from pid_thrust.config.plant import TrueThrusters
from pid_thrust.geometry import ZERO, Triple, Vector, clamp
from pid_thrust.plant.fluid import Fluid
from pid_thrust.plant.loads import Kinematics
from pid_thrust.signals import Array, Wrench


class Propellers:
    """The thrust coefficient falls linearly with the advance ratio (Fossen, Handbook of Marine
    Craft Hydrodynamics and Motion Control), and to nothing as the propeller nears the surface.
    Rotor drag is in proportion to thrust (Mahony, Kumar and Corke, 2012)."""

    def __init__(
        self,
        thrusters: Sequence[Thruster],
        center: Triple,
        options: TrueThrusters,
        fluid: Fluid,
        ventilates: bool,
    ) -> None:
        self._options, self._fluid, self._ventilates = options, fluid, ventilates
        self._arms = [Vector(*thruster.position) - center for thruster in thrusters]
        self._strengths = [thruster.strength for thruster in thrusters]

    def losses(self, now: Kinematics, forces: Array, directions: Array) -> tuple[Array, Wrench]:
        """The share that is left of each force, and the body wrench of the rotors' drag."""
        options, shares, force, torque = self._options, [], ZERO, ZERO
        through_fluid = now.orientation.inverse() @ (now.velocity - self._fluid.velocity)
        rows = zip(self._arms, self._strengths, forces.tolist(), directions.tolist(), strict=True)
        for arm, strength, thrust, direction in rows:
            velocity, share = through_fluid + now.rate_body.cross(arm), 1.0
            if options.pitch_speed and thrust:
                # Thrust goes with the square of the propeller's speed.
                pitch_speed = options.pitch_speed * thrust / (abs(thrust) * strength) ** 0.5
                share = clamp(1 - velocity.dot(direction) / pitch_speed, 0.0, 1.0)
            if self._ventilates:
                depth = self._fluid.depth_of(now.center + now.orientation @ arm)
                share *= clamp(depth / options.ventilation_depth, 0.0, 1.0)
            if options.rotor_drag:
                drag = velocity.without(Vector(*direction)) * (-options.rotor_drag * abs(thrust))
                force, torque = force + drag, torque + arm.cross(drag)
            shares.append(share)
        return np.array(shares), (*force, *torque)
