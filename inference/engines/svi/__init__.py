"""Stochastic variational inference in torch, on the CPU or a GPU."""

from topicmood.inference.engines.svi.engine import SVI

__all__ = ["SVI"]
