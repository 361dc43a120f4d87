"""Experiments: the papers' figures, simulated evaluations, logs of orders, and studies with people."""
