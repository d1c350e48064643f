"""The page of diagnostics, and its text for a terminal."""
