"""Supervised scikit-learn estimators for review text."""
