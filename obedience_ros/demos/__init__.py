"""Scripts that start the real nodes and play a simulated person: `obedience demo` and `obedience gazebo`."""
