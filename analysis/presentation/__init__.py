"""Findings in words, charts and pages. Nothing is counted here."""
