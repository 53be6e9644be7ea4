"""Thin rclpy nodes and message conversion: the only code that imports ROS."""
