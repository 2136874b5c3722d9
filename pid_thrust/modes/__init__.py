"""What each mode asks for. A mode returns a setpoint, and never switches mode."""
