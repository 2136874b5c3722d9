"""Jointed bodies, and bodies on the ground, moved only by forces from the PIDs."""
