"""Errors, archives, safe output, and tasks on cores or a cluster."""
