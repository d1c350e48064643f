"""Labels as people type them."""

import re

import pandas as pd

from topicmood.preprocessing.reading.names import folded
from topicmood.preprocessing.reading.sheet import TEXT, is_missing


def parse_labels(values: pd.Series) -> pd.Series:
    """Each label without stray spaces, a full stop or a spreadsheet's ".0"; "" where there is none."""
    codes, spellings = pd.factorize(values.mask(is_missing(values), ""))
    labels = pd.array([_label(spelling) for spelling in spellings], dtype=TEXT)
    return pd.Series(labels.take(codes), index=values.index)


def _label(spelling: str) -> str:
    return re.sub(r"(?<=\d)\.0+$|(?<=\w)[.。]$", "", " ".join(folded(spelling).split()))


def one_spelling(labels: pd.Series) -> pd.Series:
    counts = labels.value_counts()
    shares = counts / counts.groupby(str.lower).transform("sum")
    usual = {spelling.lower(): spelling for spelling in shares.index[shares >= 0.75]}
    merged = {spelling: usual.get(spelling.lower(), spelling.lower()) for spelling in counts.index}
    return labels.map(merged).astype(TEXT)
