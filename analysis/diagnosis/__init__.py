"""`diagnose`: the verdicts on a saved fit, and the plots behind them."""

from topicmood.analysis.diagnosis.page import DIAGNOSTICS_FILE, Diagnosis, diagnose

__all__ = ["DIAGNOSTICS_FILE", "Diagnosis", "diagnose"]
