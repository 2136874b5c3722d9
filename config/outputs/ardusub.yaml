# ArduSub in Manual, on six axes through its own mixer, with T200 thrusters.
# In BlueOS, add a UDP client endpoint for this computer and port.
/**:
  ros__parameters:
    odometry:
      rate: 25.0
      delay: 0.06
    curve:
      table: t200
    battery:
      voltage: 16.0
    mavlink:
      autopilot: ardusub
      connection: "udpin:0.0.0.0:14551"
