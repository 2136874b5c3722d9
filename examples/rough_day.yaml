# A scenario: pid-thrust sim --scenario examples/rough_day.yaml
# Put your own vehicle through it with: pid-thrust sim FILE --scenario ...
file: bluerov2_heavy
duration: 60
params:
  plant: {model_error: 0.1, position_noise: 0.001, velocity_noise: 0.001}

events:
  - {at: 0, target: {position: [3, 0, -1], yaw: 1.57}}
  - {at: 15, push: {force: [0, 40, 0], duration: 1}}
  - {at: 25, current: [0.2, 0, 0]}
  - {at: 35, lose: {thruster: front_left}}
  - {at: 36, target: {position: [0, 2, -2], yaw: 0}}

expect:
  - {at: 14, position_error: 0.02, yaw_error: 0.02}
  - {after: 15, until: 35, position_error: 0.5}
  - {after: 0, tilt: 0.5}
  - {position_error: 0.05}
