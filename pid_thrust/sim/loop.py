"""The closed loop without ROS: as fast as it can go, and the same every time."""

from pid_thrust.autopilot import Autopilot
from pid_thrust.plant.plant import Plant
from pid_thrust.sim.flight import Flight, Leg, Recorder, Script, Target
from pid_thrust.vehicle.vehicle import Vehicle


class NotArmed(RuntimeError):
    """The autopilot refused to arm, for the reason given."""


def fly(vehicle: Vehicle, script: Script, truth: Vehicle | None = None) -> Flight:
    """`truth` is the vehicle that the plant simulates, if not the one that the autopilot knows."""
    pilot, plant, recorder = Autopilot(vehicle), Plant(truth or vehicle), Recorder(vehicle)
    if not (answer := pilot.arm()).accepted:
        raise NotArmed(answer.reason)
    rate, steps = vehicle.odometry.rate, 0
    while (target := script(t := steps / rate, plant.state)) is not None:
        if not recorder.legs or target is not recorder.legs[-1].target:
            pilot.set_target(position=target.position, orientation=target.orientation)
            recorder.legs.append(Leg(t, target))
        command = pilot.step(t, plant.odometry())
        recorder.add(t, plant.state, command.forces.tolist(), command.angles.tolist())
        plant.command(command.forces, command.angles)
        plant.step(1 / rate)
        steps += 1
    return recorder.flight()


def hold(target: Target, duration: float) -> Script:
    return lambda t, _: target if t <= duration else None
