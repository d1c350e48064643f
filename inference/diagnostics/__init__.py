"""Whether a fit can be trusted: agreement between chains, mixing, verdicts and predictive checks."""

from topicmood.inference.diagnostics.convergence import Convergence, convergence
from topicmood.inference.diagnostics.mixing import chain_summary
from topicmood.inference.diagnostics.overlap import SAME_TOPIC, agreeing_chains, agreement, has_twin
from topicmood.inference.diagnostics.predictive import CHECKS, predictive_checks
from topicmood.inference.diagnostics.verdicts import ADVICE, topic_verdicts

__all__ = [
    "ADVICE",
    "CHECKS",
    "SAME_TOPIC",
    "Convergence",
    "agreeing_chains",
    "agreement",
    "chain_summary",
    "convergence",
    "has_twin",
    "predictive_checks",
    "topic_verdicts",
]
