"""What an operator wants, as a posterior over paths, and the help that follows from it."""
