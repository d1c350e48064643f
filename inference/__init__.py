"""Engines that fit any program of the family, and what they return."""

from topicmood.inference.checking import SamplerCheck, check_sampler
from topicmood.inference.fitting import fit
from topicmood.inference.gibbs import Gibbs
from topicmood.inference.posterior import Posterior
from topicmood.inference.probing import FamilyError
from topicmood.inference.scoring import held_out_perplexity, label_passages, review_table
from topicmood.inference.svi import SVI, PyroSVI

__all__ = [
    "SVI",
    "FamilyError",
    "Gibbs",
    "Posterior",
    "PyroSVI",
    "SamplerCheck",
    "check_sampler",
    "fit",
    "held_out_perplexity",
    "label_passages",
    "review_table",
]
