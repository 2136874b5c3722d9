"""The physics of a vehicle: its motion, its layout and its thrusters' curves."""
