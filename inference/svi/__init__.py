"""Stochastic variational inference in torch, on the CPU or a GPU."""

from topicmood.inference.svi.engine import SVI
from topicmood.inference.svi.stock import PyroSVI

__all__ = ["SVI", "PyroSVI"]
