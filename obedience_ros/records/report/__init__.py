"""One self-contained page about an operator's driving, for someone who is no engineer."""
