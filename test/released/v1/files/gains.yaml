/**:
  ros__parameters:
    gains:
      velocity:
        x:
          kp: 2.5
      rate:
        yaw:
          ki: 1e-05
    guidance:
      effort: 0.5
    body:
      center_of_mass: [0.01, 0.0, 0.0]
