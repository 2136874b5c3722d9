"""The plant: thrusters, a body and a sensor."""

from dataclasses import replace

from pid_thrust.config.hardware import Body, Environment
from pid_thrust.config.options import PlantOptions
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import UP, ZERO, about
from pid_thrust.plant.rigid_body import RigidBody
from pid_thrust.plant.sensor import Sensor
from pid_thrust.plant.thrusters import Thrusters
from pid_thrust.signals import Numbers, State, as_number, as_numbers, as_vector
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.layout import upright
from pid_thrust.vehicle.supply import Supply


class Plant:
    """Simulates a vehicle under the conditions in its `plant` section."""

    def __init__(self, vehicle: Vehicle, start: State | None = None) -> None:
        options, body, environment = vehicle.plant, vehicle.body, vehicle.environment
        start = start or State(options.position, about(UP, options.yaw) * upright(vehicle))
        more = 1 + options.model_error
        inertia = tuple(more * entry for entry in body.inertia)
        body = replace(body, mass=more * body.mass, inertia=inertia, volume=more * body.volume)
        if options.kinematic:
            body = Body(
                mass=body.mass,
                inertia=inertia,
                center_of_mass=body.center_of_mass,
                planar=body.planar,
            )
            environment = Environment(gravity=0.0)
            options = PlantOptions(kinematic=True, delay=0.0)
        self.time = 0.0
        self._names, self._depth_only = vehicle.thruster_names, vehicle.odometry.source == "imu"
        self._thrusters = Thrusters(
            vehicle.thrusters, body.center_of_mass, options.kinematic, Supply(vehicle).deadbands
        )
        self._body = RigidBody(Dynamics(body, environment), start, options.current, options.floor)
        self.delay = vehicle.odometry.delay if options.delay is None else options.delay
        """How old its odometry is."""
        self._sensor = Sensor(options, self.delay, body.planar)
        self.state = self._body.state
        """The truth."""
        self._sensor.record(self.time, self.state)

    def command(self, forces: Numbers | None = None, angles: Numbers | None = None) -> None:
        """Set what the thrusters are told, until they are told otherwise."""
        if forces is not None:
            self._thrusters.push(as_numbers("forces", forces, len(self._names)))
        if angles is not None:
            self._thrusters.steer(as_numbers("angles", angles, len(self._names)))

    def step(self, dt: float) -> None:
        if not as_number("dt", dt) > 0.0:
            raise ValueError(f"dt is {dt}; give a time above 0")
        substeps = self._body.substeps(dt)
        for _ in range(substeps):
            self._body.advance(dt / substeps, *self._thrusters.advance(dt / substeps))
        self.time += dt
        self.state = self._body.state
        self._sensor.record(self.time, self.state)

    def odometry(self) -> State:
        """The state as the vehicle's sensors report it."""
        state = self._sensor.read()
        if self._depth_only:
            return replace(state, position_known=(False, False, True), velocity_known=(False,) * 3)
        return state

    def set_health(self, name: str, health: float) -> None:
        """From now on the thruster delivers this share of its command."""
        self._thrusters.health[self._names.index(name)] = as_number("health", health)

    def set_current(self, velocity: Numbers) -> None:
        """Change the current or the wind, in the world frame."""
        self._body.set_current(as_vector("the current", velocity))

    def push(self, force: Numbers = ZERO, torque: Numbers = ZERO) -> None:
        """Act on its centre of mass from outside, in the world frame, until told otherwise."""
        push = as_vector("force", force), as_vector("torque", torque)
        self._body.push = None if push == (ZERO, ZERO) else push
