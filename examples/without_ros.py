"""The whole loop in plain Python. Put your own simulator or drivers in the plant's place."""

from pid_thrust import Autopilot, Plant, Vehicle

vehicle = Vehicle.load("x500")
pilot, plant = Autopilot(vehicle), Plant(vehicle)
pilot.arm()
pilot.set_target(position=[1.0, 2.0, 3.0], yaw=0.5)

for step in range(1000):
    command = pilot.step(step * 0.01, plant.odometry())
    plant.command(command.forces, command.angles)
    plant.step(0.01)

print("It ended at", [round(x, 2) for x in plant.state.position])
