"""Thai reviews."""
