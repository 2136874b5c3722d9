# Gazebo's MulticopterMotorModel, through ros_gz_bridge. Launch with namespace:=/NAME.
# The vehicle file needs curve.rotor_constant: the plugin's motorConstant.
/**:
  ros__parameters:
    use_sim_time: true
    output:
      thrust:
        message: actuators
        topic: command/motor_speed
