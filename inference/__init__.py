"""Engines that fit any program of the family, and what they return."""

from topicmood.inference.diagnostics.sampler_check import SamplerCheck, check_sampler
from topicmood.inference.engines.gibbs import Gibbs
from topicmood.inference.engines.pyro_svi import PyroSVI
from topicmood.inference.engines.svi import SVI
from topicmood.inference.fitting import fit
from topicmood.inference.results.posterior import Posterior
from topicmood.inference.results.scoring import (
    document_topics,
    held_out_perplexity,
    label_passages,
    pyldavis_inputs,
    review_table,
)
from topicmood.inference.structure.sites import FamilyError

__all__ = [
    "SVI",
    "FamilyError",
    "Gibbs",
    "Posterior",
    "PyroSVI",
    "SamplerCheck",
    "check_sampler",
    "document_topics",
    "fit",
    "held_out_perplexity",
    "label_passages",
    "pyldavis_inputs",
    "review_table",
]
