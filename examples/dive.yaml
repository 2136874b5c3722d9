# A scenario for any vehicle that can dive: pid-thrust sim FILE --scenario examples/dive.yaml
duration: 30
params:
  plant: {model_error: 0.1, current: [0.1, 0, 0]}
events:
  - {at: 0, target: {position: [2, 0, -2], yaw: 0}}
expect:
  - {after: 25, position_error: 0.05}
