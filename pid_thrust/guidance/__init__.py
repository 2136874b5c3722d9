"""From a target, however far, to a reference that the vehicle can follow."""
