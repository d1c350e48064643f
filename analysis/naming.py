"""Readable names for topics."""

import pandas as pd

from topicmood.inference import Posterior


def topic_names(posterior: Posterior, passages: pd.DataFrame) -> tuple[str, ...]:
    """A name for each topic, given the passages as `label_passages` labels them."""
    names = [" / ".join(terms) for terms in posterior.top_terms(3)]
    seeded = list(posterior.settings["model_settings"].get("seeds") or ())
    return (*seeded, *names[len(seeded) :])
