"""A simulated vehicle: forces in, odometry out."""
