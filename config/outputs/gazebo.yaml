# Gazebo's Thruster plugin, through ros_gz_bridge. Launch with namespace:=/model/NAME.
# Give `labels` if the joints are not called THRUSTER_joint.
/**:
  ros__parameters:
    use_sim_time: true
    output:
      thrust:
        message: float64
        topic: "joint/{name}_joint/cmd_thrust"
