# A five-thruster ROV, described by what a scale and a tape measure can tell.
/**:
  ros__parameters:
    body:
      mass: 8.0
      size: [0.40, 0.30, 0.22]             # length, width, height
      net_buoyancy: 1.0                    # N; positive floats
      center_of_buoyancy: [0.0, 0.0, 0.03]
    odometry:
      rate: 30.0
      delay: 0.05
    thrusters:
      names: [port, starboard, lateral, lift_port, lift_starboard]
      port:
        position: [-0.15, 0.13, 0.0]
        direction: [1.0, 0.0, 0.0]         # of the force on the vehicle
        min_force: -28.0
        max_force: 36.0
      starboard:
        position: [-0.15, -0.13, 0.0]
        direction: [1.0, 0.0, 0.0]
        min_force: -28.0
        max_force: 36.0
      lateral:
        position: [0.02, 0.0, 0.0]
        direction: [0.0, 1.0, 0.0]
        min_force: -28.0
        max_force: 36.0
      lift_port:
        position: [0.0, 0.12, 0.08]
        direction: [0.0, 0.0, 1.0]
        min_force: -28.0
        max_force: 36.0
      lift_starboard:
        position: [0.0, -0.12, 0.08]
        direction: [0.0, 0.0, 1.0]
        min_force: -28.0
        max_force: 36.0
