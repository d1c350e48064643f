"""Collapsed Gibbs sampling."""

from topicmood.inference.engines.gibbs.driver import Gibbs

__all__ = ["Gibbs"]
