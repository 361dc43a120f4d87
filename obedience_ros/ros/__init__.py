"""What every node needs from rclpy."""
