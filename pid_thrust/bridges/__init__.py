"""To other systems: MAVLink autopilots, and the model files of simulators."""
