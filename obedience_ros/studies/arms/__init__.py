"""Assisted reaching, compared with the methods in use."""
