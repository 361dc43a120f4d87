"""A robot that learns what you want from your orders, obeys when in doubt, and can always be switched off."""

__version__ = "0.3.0"
