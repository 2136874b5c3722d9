"""From a wrench to a force per thruster. The only layer that imports cvxpy."""
