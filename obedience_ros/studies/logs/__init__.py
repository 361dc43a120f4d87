"""Logs of orders, as CSV files: read one, fit weights to it, or replay it to a policy."""
