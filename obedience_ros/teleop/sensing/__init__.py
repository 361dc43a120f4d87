"""What is around the robot: a source for each kind of sensor, and the memory of what they saw."""
