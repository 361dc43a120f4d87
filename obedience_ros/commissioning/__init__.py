"""Fitting the package to a robot: checking its wiring and sensors, and calibrating it from a drive."""
