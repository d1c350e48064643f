"""The verdicts that are worth a reader's time."""

import pandas as pd

from topicmood.analysis.named import NamedFit

_SLIGHT = 1 / 20


def notable_verdicts(model: NamedFit) -> pd.DataFrame:
    """The model's verdicts, less the surplus topics, which hold next to nothing."""
    verdicts = model.judged
    slight = verdicts["units"] < _SLIGHT * verdicts["units"].max()
    return verdicts[~(slight & (verdicts["problem"] == "too_small"))]
