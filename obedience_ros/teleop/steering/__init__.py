"""Corrections of an order: the options, their features, the operator's model and smoothing."""
