"""The law for a vehicle with a keel, which goes through the water where it points."""

from math import copysign, expm1, pi, sqrt

from pid_thrust.geometry import UP, ZERO, Vector, about, clamp
from pid_thrust.guidance.helm import helm
from pid_thrust.guidance.thrust_direction import EPSILON, ThrustDirection, Underway, angle_between
from pid_thrust.guidance.tracks import Target

_STREAM_BEGINS, _STREAM_ENDS = 0.05, 0.03
"""In m/s: hysteresis on a flow past the goal that is sure enough, and worth heading into."""
_LEAVES_STATION = 3.0
"""A boat stops stemming at this many times the distance at which it began."""
_ABOVE_WAVES = 0.7
"""In m/s: from about this speed, the motion of waves hardly changes a boat's course."""
_RESERVE = 1.5
"""The speed that a boat needs, over that of the stream, before it keeps to the planned effort."""
_GEAR_CHANGE = 0.02
"""Of the thrust for steering: less is not worth a change of gear, which swings the rudder over."""
_STEADY = pi / 6
"""In rad: with the bow further off, a boat that cannot pivot stays in its gear."""
_CORRIDOR = 0.15
"""Of its size: how far a boat may run off its line while it turns."""
_PARKS = {True: 0.5, False: 0.85}
"""In radii, by whether it pivots. If not, a late turn would leave it sliding and swinging."""
_DRAG_BRAKING = 2 / 3
"""Linear drag adds at least this times its rate and the distance to the speed that can stop."""
_TAIL, _HOLDING = 0.5, 4.0
"""Time constants, in those of the speed loop: of the last of a move, and of holding a place."""
_BEARING_RATE = 1 / 6
"""Of its rate of turn. A boat that made the way to swing its goal's bearing faster would circle."""
_SEA_ROOM = 1.5
"""In turning radii: a circle that leaves a straight run to the goal, in which to lose way."""
_COMMITTED = 2 * pi / 3
"""In rad. Beyond this the shorter way round may change sides, so a turn keeps its side."""


class BoatLaw(ThrustDirection):
    """Line-of-sight guidance with crab-angle compensation (Fossen, Handbook of Marine Craft
    Hydrodynamics and Motion Control), which ends in weathervaning.

    The bow points along the velocity that is wanted over the ground, less the current. At the goal
    that leaves the stream: the goal's own velocity through the water. If there is one the boat
    stems it, and otherwise it parks.
    """

    def restart(self) -> None:
        self._streams = self._stemming = self._pressed = False
        self._pushing = 1.0
        self._line: Vector | None = None
        """Along the track that leads to the goal."""
        self._turns_about = UP
        self._headway = 1.0
        """Under one while the boat slides round its goal, and had better take that way off."""
        super().restart()

    def replan(self) -> None:
        super().replan()
        if not self._stemming:
            self._line = None
        self._gear, self._visited = 1.0, False

    @property
    def keeps_heading(self) -> bool:
        return self._stemming or super().keeps_heading

    @property
    def on_station(self) -> bool:
        return self._stemming or self.parked

    def _steer(self, now: Underway, goal: Target, drag: float) -> float:
        engine, offset, stream = self.engine, goal.position or ZERO, goal.velocity - now.current
        self._choose_phase(now, goal, offset, stream)
        relative = now.velocity - goal.velocity
        if self.parked:
            self.direction = None
            speed = self._closing(offset.dot(now.nose), relative.dot(now.nose), now.nose, ZERO)
        else:
            free = engine.pivots and not self._stemming
            self._headway = engine.without_orbit(offset, relative) if free else 1.0
            line = self._track(now, goal, offset, stream)
            wanted = self._through_water(now, offset, relative, line, stream, drag)
            if not self._stemming and self._inside_turning_circle(now.nose, offset):
                wanted = now.nose * (self._gear * wanted.norm())
            self.direction = self._heading(now, goal, wanted, stream)
            speed = self._surge(now, wanted, line, offset, stream) - stream.dot(now.nose)
        gaining = goal.acceleration.dot(now.nose)
        thrust = drag + gaining + (speed - relative.dot(now.nose)) * engine.gain
        # A move is planned within the effort. Braking and stemming may take the rest.
        spare = self._pressed or thrust * relative.dot(now.nose) < 0.0
        most = 1 / engine.effort if spare else 1.0
        if engine.ponderous or not engine.pivots:
            thrust = self._with_helm(now, thrust, speed + stream.dot(now.nose), gaining)
        return clamp(thrust, -most * engine.backward, most * engine.forward)

    def _with_helm(self, now: Underway, thrust: float, wanted: float, gaining: float) -> float:
        """Below steerage way, and on a ponderous ship, the helm takes over from the attitude loops.
        The throttle is then as deaf to the waves."""
        engine, speed = self.engine, now.through_water.dot(now.nose)
        astray = angle_between(now.nose, self.direction or now.nose)
        fast = max(abs(wanted), abs(speed)) / engine.steerage_way
        self.on_helm = clamp(2 - max(fast, astray / _STEADY), engine.ponderous, 1.0)
        gentle = gaining + (engine.linear + engine.quadratic * abs(wanted)) * wanted
        gain = min((2 + 2 * engine.pivots) * engine.helm_frequency, engine.gain)
        gentle += (wanted - speed) * gain
        thrust += (gentle - thrust) * self.on_helm
        if engine.pivots:
            self.helm = helm(engine, now, self.direction, thrust)
            return thrust
        if astray > _STEADY or self._stemming or not engine.backward:
            self._pushing = self._gear
        elif thrust * self._pushing < -_GEAR_CHANGE * engine.steerage:
            self._pushing = -self._pushing
        thrust = max(thrust * self._pushing, 0.0)
        self.helm = helm(engine, now, self.direction, thrust)
        steering = self.helm.norm() * engine.turning_radius
        return self._pushing * max(thrust, steering)

    def _choose_phase(self, now: Underway, goal: Target, offset: Vector, stream: Vector) -> None:
        distance, flow = offset.norm(), stream.norm()
        self._streams = flow > (_STREAM_ENDS if self._streams else _STREAM_BEGINS)
        # The boat rounds up where the stream will carry it to the goal meanwhile.
        near = self.radius + flow * self.engine.quarter_turn
        was_stemming = self._stemming
        self._stemming = self._streams and distance < near * (
            _LEAVES_STATION if was_stemming else 1.0
        )
        self._pressed = self._stemming or flow * _RESERVE > self.engine.tops[0]
        if was_stemming and not self._stemming:
            self._line = None
        if self._streams:
            self.parked, self._gear = False, 1.0
        elif self.parked and distance > self.radius + self.engine.run_on * self._visited:
            self._set_out()
            self._line = None
        elif distance < self.radius and not self.parked:
            passed = offset.dot(now.velocity - goal.velocity) <= 0.0
            self.parked = self._visited = (
                passed or distance < _PARKS[self.engine.pivots] * self.radius
            )

    def _track(self, now: Underway, goal: Target, offset: Vector, stream: Vector) -> Vector:
        """The line to keep to: a moving goal's own, that from where the boat set out, or in the
        end that of the stream."""
        if self._stemming and any(goal.velocity):
            self._line = goal.velocity.unit()
            return self._line
        line = self._line
        if line and self._stemming and self.engine.pivots:
            rounding_up = angle_between(now.nose, stream.unit()) > _STEADY
            if rounding_up or abs(offset.dot(line)) > offset.without(line).norm():
                return line
        if line is None or offset.dot(line) <= offset.without(line).norm():
            if self._stemming:
                self._line = None
                return stream.unit()
            line = self._line = offset.unit()
            if not self._streams:
                self._gear = self.engine.quickest(offset.norm(), angle_between(line, now.nose)).sign
        elif not self._stemming and (not self.engine.pivots or self._sets_out(now.nose)):
            line = self._line = offset.unit()
        return line

    def _sets_out(self, nose: Vector) -> bool:
        """Whether the boat is still turning to its goal in calm water, so has no line yet."""
        return not self._streams and angle_between(nose, self.direction or nose) > _STEADY

    def _through_water(
        self,
        now: Underway,
        offset: Vector,
        relative: Vector,
        line: Vector,
        stream: Vector,
        drag: float,
    ) -> Vector:
        """The velocity to have. Where it is too fast, the part across the line comes first."""
        engine, left = self.engine, offset.dot(line)
        closing = self._closing(left, relative.dot(line), line, stream if self._streams else ZERO)
        closing *= self._headway
        attainable = abs(now.through_water.dot(now.nose))
        attainable += (engine.forward - abs(drag)) * engine.steering_lag
        top = engine.tops[self._gear < 0.0]
        top = max(clamp(attainable, top / 2, top), engine.full_speed * self._pressed)
        # The look-ahead is the way made in the closing time, and does not reach beyond the goal.
        making = min(abs(closing), top)
        to_goal = making / max(abs(left), 2 * making * engine.steering_lag, self.radius)
        across = offset.without(line) * max(1 / engine.closing_time, to_goal)
        across = (across + stream.without(line)).limited(top)
        along = sqrt(max(top**2 - across.dot(across), 0.0))
        return across + line * clamp(closing + stream.dot(line), -along, along)

    def _closing(self, left: float, speed: float, line: Vector, stream: Vector) -> float:
        """The speed to have along the line: one that can be stopped, and across a stream one that
        leaves the bow the time to swing into it."""
        engine = self.engine
        left -= speed / engine.gain
        distance, brake = abs(left), engine.backward if self._gear * left > 0.0 else engine.forward
        if self.parked or self._stemming:
            brake = min(engine.backward, engine.forward)
        brake *= engine.pivots
        drag = (engine.linear + engine.quadratic * abs(stream.dot(line))) * distance
        braking = 2 * brake * distance * (1 + engine.quadratic * distance)
        shed = clamp(engine.quadratic * distance / 2, EPSILON, 10.0)
        gliding = distance / engine.closing_time * expm1(shed) / shed
        stoppable = max(sqrt(braking) + _DRAG_BRAKING * drag, gliding)
        swinging = stream.without(line).norm() / (stream.norm() + EPSILON)
        tail = (
            _HOLDING
            if self._stemming
            else clamp(self._parked_for * engine.gain / 2, _TAIL, _HOLDING)
        )
        time = tail / engine.gain if engine.pivots else engine.steering_lag
        time += swinging * engine.closing_time
        return copysign(min(stoppable, distance / time), left)

    def _heading(self, now: Underway, goal: Target, wanted: Vector, stream: Vector) -> Vector:
        engine, nose = self.engine, now.nose
        course = wanted + goal.acceleration * engine.steering_lag
        if self._stemming:  # A boat that is ahead of its goal eases off, and does not turn round.
            upstream = stream.unit()
            course += upstream * max(stream.norm() - course.dot(upstream), 0.0)
        if (speed := course.norm()) < EPSILON:
            return nose
        # The measured velocity shows a set sooner, but at low speed its waves would swing the bow.
        trust = speed**2 / (speed**2 + _ABOVE_WAVES**2)
        making = now.through_water.toward(now.velocity - now.current, trust)
        course -= (making.without(course / speed) * (1 + 2 * trust)).limited(
            speed / 2 / self._headway
        )
        direction = course.unit() * self._gear
        side, last = nose.cross(direction), self.direction
        turning = last is not None and angle_between(nose, last) > _COMMITTED / 2
        if not turning and side.norm() > EPSILON:
            self._turns_about = side.unit()
        if angle_between(nose, direction) > _COMMITTED:
            return about(self._turns_about, _COMMITTED) @ nose
        return direction

    def _inside_turning_circle(self, bow: Vector, offset: Vector) -> bool:
        """If so, turning toward the goal would only go round it, so the boat stands on (Dubins)."""
        room = max(_SEA_ROOM * self.engine.turning_radius, self.engine.steady_radius)
        return offset.dot(offset) < 2 * room * offset.without(bow).norm()

    def _surge(
        self, now: Underway, wanted: Vector, line: Vector, offset: Vector, stream: Vector
    ) -> float:
        """The speed through the water. Until the bow has come round, it is one that keeps the boat
        in a corridor about the line, at the cost of its place along it."""
        engine, nose = self.engine, now.nose
        aside, speed = nose.without(line), wanted.dot(nose)
        if (sine := aside.norm()) < EPSILON:
            return speed
        aside, corridor = aside / sine, min(self.radius, _CORRIDOR * engine.size)
        astray = angle_between(nose, self.direction or nose)
        time = engine.steering_lag + astray * engine.quarter_turn / (pi / 2)
        across, off = wanted.dot(aside), offset.dot(aside)
        least = min(across, 0.0) - clamp(corridor - off, 0.0, corridor) / time
        most = max(across, 0.0) + clamp(corridor + off, corridor / 4, corridor) * 2 / time
        speed = clamp(speed * sine, least, most) / sine
        if engine.pivots and not self._streams:
            circling = offset.dot(offset) / (offset.without(nose).norm() + EPSILON)
            most = circling * _BEARING_RATE * pi / 2 / engine.quarter_turn
            speed = clamp(speed, -most, most)
        if not (engine.pivots and (setting := stream.dot(aside) - _STREAM_ENDS) > 0.0):
            return speed
        # The stream sets the boat off the line, unless it makes enough way against that.
        setting -= now.through_water.without(nose).dot(aside) + max(corridor / 2 - off, 0.0) / time
        return max(speed, min(setting / sine, engine.full_speed))
