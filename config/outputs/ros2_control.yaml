# ros2_control's forward command controllers, in N and rad. Give `order` if the controller's
# `joints` are not in the order of thrusters.names.
/**:
  ros__parameters:
    output:
      thrust:
        message: float64_array
        topic: forward_effort_controller/commands
      steering:
        message: float64_array
        topic: forward_position_controller/commands
