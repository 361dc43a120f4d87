"""What driving and reaching share: orders, modes, causes, preferences and frames."""
