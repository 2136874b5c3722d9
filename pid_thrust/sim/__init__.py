"""The autopilot and the plant in one process, and figures on how a flight went."""
