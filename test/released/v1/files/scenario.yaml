# Every key of a scenario, its orders, events and expectations.
file: boat.yaml
duration: 6
params:
  plant: {model_error: 0.1}
vehicles:
  leader: {}
  escort: {file: boat.yaml, params: {plant.position: [0, 4, 0]}}
events:
  - {at: 0, vehicle: leader, target: {position: [1, 0, 0], yaw: 0.3}}
  - {at: 0, vehicle: escort, subject: leader, follow: {offset: [0, 4, 0], frame: subject}, face: subject}
  - {at: 1, vehicle: leader, target: {position: [1, 0, 0], orientation: [0, 0, 0, 1], velocity: [0.1, 0, 0]}}
  - {at: 1, push: {force: [0, 5, 0], torque: [0, 0, 1], duration: 0.5}}
  - {at: 2, current: [0.1, 0, 0]}
  - {at: 2, vehicle: leader, hold: true}
  - {at: 2, vehicle: escort, circle: {radius: 4, speed: 0.3, height: 0, center: [0, 0, 0]}}
  - {at: 3, vehicle: leader, path: {points: [[1, 0, 0], [2, 0, 0]], speed: 0.5}, land: false}
  - {at: 4, vehicle: escort, lose: {thruster: bow, health: 0.5, told: true}}
  - {at: 5, vehicle: escort, mode: assisted}
expect:
  - {vehicle: leader, at: 0.9, position_error: 2, yaw_error: 1}
  - {after: 1, until: 4, speed: 3, tilt: 0.1, thrust: 1, separation: 1}
