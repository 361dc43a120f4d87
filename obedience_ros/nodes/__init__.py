"""One module or package for each node. A node only translates between ROS and plain Python."""
