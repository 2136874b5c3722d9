"""The water or air around the body: a current, gusts, waves and a surface."""

from pid_thrust.config.plant import PlantOptions
from pid_thrust.geometry import FORWARD, ZERO, Vector
from pid_thrust.plant.chance import GaussMarkov, stream
from pid_thrust.plant.loads import Kinematics
from pid_thrust.plant.waves import Water, Waves


class Fluid:
    """It is sampled in the middle of each step, and taken to be uniform around the body."""

    def __init__(self, options: PlantOptions, gravity: float, length: float, planar: bool) -> None:
        self.current, self.surface = Vector(*options.current), options.surface
        self._length, self._planar = length, planar
        self._time, self._center = 0.0, ZERO
        self.water = Water()
        self._gusts = self._waves = None
        if speed := options.gusts.speed:
            random = stream(options.seed, "gusts")
            self._gusts = GaussMarkov(
                (speed, speed, speed / 2), options.gusts.time_constant, random
            )
        if options.waves.height:
            self._waves = Waves(options.waves, gravity, stream(options.seed, "waves"))
        self.steady = self._gusts is None and self._waves is None

    @property
    def velocity(self) -> Vector:
        velocity = self.current + self.water.velocity + (self._gusts.value if self._gusts else ZERO)
        return velocity.horizontal() if self._planar else velocity

    def depth_of(self, point: Vector) -> float:
        """How far below the surface a point near the body is."""
        if self.surface is None:
            return float("inf")
        elevation = self.water.elevation + self.water.slope.dot(point - self._center)
        return self.surface + elevation - point.z

    def advance(self, dt: float, now: Kinematics) -> None:
        if self._gusts:
            self._gusts.advance(dt)
        if self._waves:
            self._center = now.center + now.velocity * (dt / 2)
            depth = 0.0 if self._planar else (self.surface or 0.0) - self._center.z
            hull = now.orientation @ FORWARD * self._length
            self.water = self._waves.at(self._time + dt / 2, self._center, depth, hull)
        self._time += dt
