"""Whether a fit can be trusted: agreement between chains, mixing, verdicts and predictive checks."""

from topicmood.inference.diagnostics.agreement import agreeing_chains, agreement
from topicmood.inference.diagnostics.mixing import chain_summary
from topicmood.inference.diagnostics.predictive import predictive_checks
from topicmood.inference.diagnostics.verdicts import ADVICE, topic_verdicts

__all__ = ["ADVICE", "agreeing_chains", "agreement", "chain_summary", "predictive_checks", "topic_verdicts"]
