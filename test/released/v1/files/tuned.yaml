# A boat with two fixed thrusters and a steerable one. The logs and gains here are this boat's.
/**:
  ros__parameters:
    body:
      mass: 19.967
      size: [1.0, 0.5, 0.3]  # stands in for inertia and drag
      planar: true
      inertia: [0.56667, 1.8167, 2.178]
      added_mass: [0.013412, 0.042834, 0.11442, 0.00034994, 0.0036582, 0.00096231]
      quadratic_damping: [0.091875, 0.18375, 0.30625, 0.0013513, 0.0096478, 0.0061011]
    odometry:
      rate: 20.0
    thrusters:
      names: [port, starboard, bow]
      port:
        position: [-0.4, 0.2, 0.0]
        direction: [1.0, 0.0, 0.0]
        min_force: -35.0
        max_force: 45.0
        time_constant: 0.10347
      starboard:
        position: [-0.4, -0.2, 0.0]
        direction: [1.0, 0.0, 0.0]
        min_force: -35.0
        max_force: 45.0
        time_constant: 0.10347
      bow:
        position: [0.3, 0.0, 0.0]
        direction: [0.0, 1.0, 0.0]
        min_force: -30.0
        max_force: 30.0
        steering: {axis: [0.0, 0.0, 1.0], min_angle: -0.5, max_angle: 0.5, max_rate: 3.0}
        time_constant: 0.10347
    gains:
      attitude:
        yaw:
          kp: 1.791
          ki: 0.0
          kd: 0.0
      rate:
        yaw:
          kp: 4.484
          ki: 6.251
          kd: 0.6081
          derivative_filter: 0.03531
      position:
        y:
          kp: 1.156
          ki: 0.0
          kd: 0.0
        x:
          kp: 1.156
          ki: 0.0
          kd: 0.0
      velocity:
        y:
          kp: 4.532
          ki: 4.157
          kd: 0.573
          derivative_filter: 0.04509
        x:
          kp: 4.532
          ki: 4.157
          kd: 0.573
          derivative_filter: 0.04509
    tuning:
      aggressiveness: 1.0
