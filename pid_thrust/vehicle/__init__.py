"""From a vehicle file to typed records, and the equations that they stand for."""
