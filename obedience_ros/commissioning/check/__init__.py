"""Inspects a live robot without moving it, and lists what is unsafe or unwired."""
