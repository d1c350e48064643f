"""The verdict on a whole fit, as the terminal, the diagnostics and the report all say it."""

from topicmood.analysis.named import NamedFit
from topicmood.analysis.presentation.wording import Wording


def verdict_and_next_step(fit: NamedFit, words: Wording) -> tuple[str, str]:
    state: str = fit.convergence.state
    if state == "unjudged":
        state = "one_run" if fit.posterior.chains == 1 else "optimised"
    step = state
    if state in ("modes", "optimised") and not fit.reliable.any():
        step = "no_topic"
    elif state == "modes" and fit.convergence.same_topics:
        step = "same_topics"
    return words(f"fit_{state}"), words(f"next_{step}", sweeps=fit.convergence.more_sweeps)
