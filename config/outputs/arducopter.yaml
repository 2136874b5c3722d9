# ArduCopter in Guided, on body rates and thrust, which it makes linear itself. It needs bit 3 of
# GUID_OPTIONS. Set the connection, such as /dev/ttyUSB0,921600.
/**:
  ros__parameters:
    odometry:
      rate: 50.0
      delay: 0.04
    mavlink:
      autopilot: arducopter
      connection: "udpin:127.0.0.1:14551"
