"""Collapsed Gibbs sampling."""

from topicmood.inference.gibbs.driver import Gibbs

__all__ = ["Gibbs"]
