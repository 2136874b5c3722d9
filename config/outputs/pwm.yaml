# A PWM board's driver that takes microseconds, channel 1 first. The vehicle file needs a curve.
# Copy this file to add `channels`, `neutral` or `size`. The board needs a watchdog of its own.
/**:
  ros__parameters:
    output:
      thrust:
        message: uint16_array
        topic: pwm
