"""What is sent to drivers, simulators and autopilots, and in which form."""
