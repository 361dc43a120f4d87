"""Braking, delays and the sensors' poses, measured from a bag of ordinary driving."""
