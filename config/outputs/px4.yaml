# PX4 in Offboard, on body rates and thrust. Set the connection, such as /dev/ttyUSB0,921600.
# With THR_MDL_FAC set on the autopilot, thrust is linear already: make thrust_curve 0.0.
/**:
  ros__parameters:
    odometry:
      rate: 50.0
      delay: 0.04
    mavlink:
      autopilot: px4
      connection: "udpin:127.0.0.1:14540"
      thrust_curve: 0.7
