"""The ROS 2 nodes. The only layer that imports rclpy, and it keeps to what Humble's has."""
