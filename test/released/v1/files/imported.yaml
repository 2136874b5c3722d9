# Imported from rov.sdf.
# Check what it could not find, or had to assume:
# - no lag was found for its thrusters; 0.1 s is assumed
/**:
  ros__parameters:
    body:
      mass: 15.95
      inertia: [0.3106218, 0.4657908, 0.574109, 0.0, 0.0001763636, 0.0]
      center_of_mass: [0.009749216, 0.0, -0.01909091]
      added_mass: [6.0, 10.0, 16.0, 0.15, 0.25, 0.2]
      linear_damping: [5.0, 7.0, 9.0, 0.3, 0.3, 0.3]
      quadratic_damping: [45.0, 70.0, 110.0, 2.0, 3.0, 3.0]
      volume: 0.01616
      center_of_buoyancy: [0.01, 0.0, 0.01]
    environment:
      gravity: 9.8
      fluid_density: 1000.0
    thrusters:
      names: [bow_left, bow_right, stern_left, stern_right, lift_left, lift_right, lift_stern]
      bow_left:
        position: [0.22, 0.16, 0.0]
        direction: [0.7660444, -0.6427876, 0.0]
        min_force: -35.0
        max_force: 45.0
      bow_right:
        position: [0.22, -0.16, 0.0]
        direction: [0.7660444, 0.6427876, 0.0]
        min_force: -35.0
        max_force: 45.0
      stern_left:
        position: [-0.22, 0.16, 0.0]
        direction: [0.7660444, 0.6427876, 0.0]
        min_force: -35.0
        max_force: 45.0
      stern_right:
        position: [-0.22, -0.16, 0.0]
        direction: [0.7660444, -0.6427876, 0.0]
        min_force: -35.0
        max_force: 45.0
      lift_left:
        position: [0.12, 0.2, 0.05]
        direction: [0.0, 0.0, 1.0]
        min_force: -35.0
        max_force: 45.0
      lift_right:
        position: [0.12, -0.2, 0.05]
        direction: [0.0, 0.0, 1.0]
        min_force: -35.0
        max_force: 45.0
      lift_stern:
        position: [-0.25, 0.0, 0.05]
        direction: [0.0, 0.0, 1.0]
        min_force: -35.0
        max_force: 45.0
    output:
      thrust:
        message: float64
        unit: newtons
        topic: /model/rov/joint/{name}/cmd_thrust
        labels: [bow_left_joint, bow_right_joint, stern_left_joint, stern_right_joint, lift_left_joint, lift_right_joint, lift_stern_joint]
