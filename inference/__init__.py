"""Engines that fit any program of the family, and what they return."""
