"""The sizes past which a fit is refused before it starts."""

from math import prod

from topicmood.inference.structure.wiring import Wiring
from topicmood.models.roles import PERIOD, TOPIC
from topicmood.preprocessing.corpus import Corpus
from topicmood.support.errors import InputError

MOST_TOPICS = 500
MOST_CELLS = 2_000
MOST_TOPIC_PERIODS = 100_000
MOST_TABLE_GIGABYTES = 8


def check_size(wiring: Wiring, corpus: Corpus) -> None:
    if wiring.cells > MOST_CELLS:
        raise InputError(f"The latents have {wiring.cells:,} joint values; the limit is {MOST_CELLS:,}.")
    topics, periods = wiring.latents[TOPIC], len(corpus.labels(PERIOD))
    if topics * periods > MOST_TOPIC_PERIODS:
        raise InputError(
            f"{topics} topics × {periods:,} periods is past the limit of {MOST_TOPIC_PERIODS:,}; "
            "choose a longer `period` or fewer `topics`."
        )
    lines = sum(prod(factor.line_shape) for factor in wiring.factors) + len(corpus) * bool(wiring.emissions)
    if (gigabytes := lines * wiring.cells * 4 / 2**30) > MOST_TABLE_GIGABYTES:
        raise InputError(
            f"The model's tables would take {gigabytes:.0f} GB a chain; the limit is {MOST_TABLE_GIGABYTES}. "
            "Choose fewer `topics` or a higher `min_count`."
        )
