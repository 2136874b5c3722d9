"""Telling from the motion what the thrusters really do."""
