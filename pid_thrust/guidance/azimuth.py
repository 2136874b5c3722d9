"""The law for a vehicle whose thrusters must swing half round before they can brake."""

from math import inf, pi, sqrt

from pid_thrust.geometry import ZERO, Rotation, Vector, clamp
from pid_thrust.guidance.rocket import Phase
from pid_thrust.guidance.thrust_direction import EPSILON, ThrustDirection, Underway
from pid_thrust.guidance.tracks import Target
from pid_thrust.model.braking import move_time
from pid_thrust.model.engine import Engine
from pid_thrust.model.model import Model

_OVERLAP = 0.2
"""Of the swing: braking is asked for this early. Thrust lags, and most of it is then along."""
_SHORTEST = 10.0
"""In arrival radii. The loops make a shorter move with the thrusters' bias, and no swing."""
_SAME_HEADING = 0.3
"""In rad. A larger turn needs the thrusters while they would be swinging."""
_MOST_ASIDE = 0.2
"""Of the drive: the most push across the line, which takes only a small swing."""
_HOMING = 0.1
"""The gain on the offset from the line, over that on the speed across it. The loops take over with
idle thrusters, so a small offset is better than a speed."""
_LEAST_LAG = 0.1
"""Of the coast: about the time of that small swing, however quickly thrust itself comes."""
_SET_OFF = 0.5
"""Of the speed that the push across the line could take out in a coast's time. With more than that
across it or back along it, from waves or a wrong compass, the move is left to the loops."""
_STOPPED = 0.02
"""In arrival radii per lag: the speed at which the loops take over."""


def swing_time(model: Model) -> float:
    """How long the thrusters take to turn round, if all must do so to brake; else zero."""
    thrusters, health = model.vehicle.thrusters, model.allocation.health
    alive = [thruster for thruster in thrusters if health[thruster.name]]
    rates = [t.steering.max_rate for t in alive if t.steering and t.steering.wraps]
    one_way = all(thruster.min_force >= 0.0 for thruster in alive)
    return pi / min(rates, default=inf) if one_way and len(rates) == len(alive) else 0.0


class AzimuthLaw(ThrustDirection):
    """Bang-coast-bang along a straight line: drive, coast while the thrusters swing, and brake.

    The hull keeps its heading. `upcoming` has the allocator turn the thrusters during the coast.
    """

    turns_hull = False

    def configure(self, model: Model, engine: Engine) -> None:
        super().configure(model, engine)
        detour = 2 * max(thruster.counter_swing for thruster in model.vehicle.thrusters)
        self._model, self._coast = model, (1 - _OVERLAP) * swing_time(model) + detour
        lag = max(thruster.time_constant for thruster in model.vehicle.thrusters)
        self._lag = max(lag, _LEAST_LAG * self._coast) + model.gains.reaction

    def restart(self) -> None:
        self._phase, self._coasted = Phase.DRIVE, 0.0
        super().restart()

    def replan(self) -> None:
        """Once the thrusters have begun to swing, the stop is seen through on the old line."""
        super().replan()
        if self._phase is Phase.DRIVE:
            self._line: Vector | None = None

    def is_quicker(self, offset: Vector, attitude: Rotation, final: Rotation | None) -> bool:
        """Than the planned law, whose loops allow for a swing in all that they do."""
        travel, distance = self._model.travel, offset.horizontal().norm()
        turn = abs(attitude.heading_to(final or attitude))
        if distance < _SHORTEST * self._model.arrival_radius or turn > _SAME_HEADING:
            return False
        way = offset.horizontal() / distance
        body = attitude.inverse() @ way
        push, top = self._limits(body)
        swinging = move_time(distance, push, push, top, self._coast) + 2 * self._lag
        return swinging < travel.time_for(distance, way, body)

    def update(self, dt: float, now: Underway, goal: Target) -> None:
        offset, velocity, lag = goal.position or ZERO, now.velocity - goal.velocity, self._lag
        line = self._line = self._line or offset / (offset.norm() + EPSILON)
        drag = self._drag(now, now.velocity, line) - now.disturbance.dot(line)
        # Ahead by the lag, the vehicle is a double integrator of the thrust that is asked for.
        left = (offset - velocity * lag).dot(line)
        speed = velocity.dot(line) + (self._delivered - drag) * lag
        thrust = self._along(dt, now, line, left, speed, drag)
        self._delivered += (thrust - self._delivered) * dt / (lag + dt)

        across = (offset * (_HOMING / lag) - velocity).without(line) / lag
        aside = _MOST_ASIDE * self.engine.forward
        self.push = line * (thrust - drag) + across.limited(aside)
        self.upcoming = -line if self._phase is Phase.COAST else ZERO
        slow = velocity.dot(line) * lag < _STOPPED * self._model.arrival_radius
        astray = velocity - line * max(velocity.dot(line), 0.0)
        crossing = astray.norm() > _SET_OFF * aside * self._coast
        self.parked = slow if self._phase is Phase.BRAKE else crossing and not self._coasted

    def _along(
        self, dt: float, now: Underway, line: Vector, left: float, speed: float, drag: float
    ) -> float:
        """The thrust along the line, as an acceleration."""
        body, gain = now.attitude.inverse() @ line, 1 / self._lag
        (drive, top), (brake, _) = self._limits(body), self._limits(-body)
        if self._phase is Phase.DRIVE:
            if speed <= 0.0 or self._run_out(now, line, speed, brake) < left:
                # Lead compensation: thrust that lags is overasked until it has come.
                most = min(2 * drive - self._delivered, drive / self._model.travel.effort)
                return clamp(drag + (top - speed) * gain, 0.0, most)
            self._phase = Phase.COAST
        # Drag falls with the speed, so only that of the mean square speed is counted on.
        helping = self._slowing(now, line, max(speed, 0.0) / sqrt(2))
        need = max(speed, 0.0) ** 2 / (2 * max(left, EPSILON))
        if self._phase is Phase.COAST:
            self._coasted += dt
            if self._coasted < self._coast:
                return 0.0
            self._phase = Phase.BRAKE
        thrust = helping - min(need, 4 * gain * speed)
        return clamp(thrust, -brake / self._model.travel.effort, 0.0)

    def _run_out(self, now: Underway, line: Vector, speed: float, brake: float) -> float:
        """How far it goes in the coast, by Simpson's rule, and then in braking."""
        coast = self._coast
        midway = speed / (1 + max(self._slowing(now, line, speed), 0.0) * coast / (2 * speed))
        last = max(speed - self._slowing(now, line, midway) * coast, 0.0)
        brake += self._slowing(now, line, last / sqrt(2))
        return (speed + 4 * midway + last) / 6 * coast + last**2 / (2 * max(brake, EPSILON))

    def _slowing(self, now: Underway, line: Vector, speed: float) -> float:
        """What can be counted on. A disturbance that holds it back may be only a heavier hull."""
        return self._drag(now, line * speed, line) - max(now.disturbance.dot(line), 0.0)

    def _drag(self, now: Underway, velocity: Vector, line: Vector) -> float:
        dynamics = self._model.dynamics
        load, _ = dynamics.load(ZERO, now.attitude.inverse() @ velocity, ZERO)
        return line.dot(now.attitude @ load.over(dynamics.mass))

    def _limits(self, body: Vector) -> tuple[float, float]:
        """The planned acceleration and speed, along a direction in the body frame."""
        travel = self._model.travel
        top = travel.top_speed(body, travel.effort)
        return travel.effort * travel.reach.acceleration(body), top
