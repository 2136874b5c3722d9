"""The PID family, and the cascade of them that holds a vehicle on its reference."""
