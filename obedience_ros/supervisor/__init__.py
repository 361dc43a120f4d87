"""The supervisor of discrete tasks: orders and answers in, proposals and actions out. No ROS."""
