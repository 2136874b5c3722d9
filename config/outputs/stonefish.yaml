# Stonefish, with <ros_subscriber thrusters="thruster_setpoints"/> and normalised setpoints.
# Each thruster's limits must be its thrust at top speed.
/**:
  ros__parameters:
    odometry:
      world: ned
      body: frd
    output:
      thrust:
        message: float64_array
        topic: thruster_setpoints
        unit: speed_share
