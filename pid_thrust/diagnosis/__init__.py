"""Fault detection and isolation: tells from the motion what the thrusters really do."""
