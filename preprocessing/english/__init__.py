"""English reviews."""
