"""The ways to fit a program."""
