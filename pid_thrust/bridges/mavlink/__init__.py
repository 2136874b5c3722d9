"""The MAVLink bridge. `Bridge` is all of it but the ROS topics."""
