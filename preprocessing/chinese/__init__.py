"""Chinese reviews."""
