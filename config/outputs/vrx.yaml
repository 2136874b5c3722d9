# VRX's WAM-V, with thrusters named as there, such as left and right. Launch with namespace:=/wamv.
/**:
  ros__parameters:
    use_sim_time: true
    output:
      thrust:
        message: float64
        topic: "thrusters/{name}/thrust"
      steering:
        message: float64
        topic: "thrusters/{name}/pos"
