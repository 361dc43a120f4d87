"""Braking and delays, measured from a bag of ordinary driving."""
