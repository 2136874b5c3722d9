"""The mechanisms in simulation. All but `teaching` need MuJoCo."""
