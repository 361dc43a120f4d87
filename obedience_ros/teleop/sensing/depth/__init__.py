"""From the points of a depth camera or a 3-D lidar to marks: the floor, the ground, and what stands on it or falls."""
