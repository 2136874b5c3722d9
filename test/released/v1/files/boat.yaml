# A boat with two fixed thrusters and a steerable one. The logs and gains here are this boat's.
/**:
  ros__parameters:
    body:
      mass: 20.0
      size: [1.0, 0.5, 0.3]  # stands in for inertia and drag
      planar: true
    odometry:
      rate: 20.0
    thrusters:
      names: [port, starboard, bow]
      port:
        position: [-0.4, 0.2, 0.0]
        direction: [1.0, 0.0, 0.0]
        min_force: -35.0
        max_force: 45.0
      starboard:
        position: [-0.4, -0.2, 0.0]
        direction: [1.0, 0.0, 0.0]
        min_force: -35.0
        max_force: 45.0
      bow:
        position: [0.3, 0.0, 0.0]
        direction: [0.0, 1.0, 0.0]
        min_force: -30.0
        max_force: 30.0
        steering: {axis: [0.0, 0.0, 1.0], min_angle: -0.5, max_angle: 0.5, max_rate: 3.0}
