# A scenario: a drone circles a boat that runs a survey line.
duration: 60
vehicles:
  boat: {file: otter}
  drone:
    file: x500
    params: {plant.position: [0, 6, 4]}

events:
  - {at: 0, vehicle: boat, path: {points: [[0, 0, 0], [20, 0, 0], [30, 10, 0]], speed: 1}}
  - {at: 0, vehicle: drone, subject: boat, circle: {radius: 6, speed: 2, height: 4}}

expect:
  - {vehicle: boat, after: 0, position_error: 1}
  - {vehicle: drone, after: 10, position_error: 0.3, yaw_error: 0.1}
  - {after: 0, separation: 5}
