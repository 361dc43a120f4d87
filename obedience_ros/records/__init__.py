"""Recorded drives: bags, incidents, and a tally of each day."""
