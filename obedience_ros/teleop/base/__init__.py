"""The mobile base: its kinematics, footprint and odometry."""
