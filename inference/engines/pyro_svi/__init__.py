"""Pyro's own SVI, for programs whose tables cannot be summed out."""

from topicmood.inference.engines.pyro_svi.engine import PyroSVI

__all__ = ["PyroSVI"]
