"""The emotion of each review of an analysis."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from topicmood.preprocessing.encoder.source import EncoderName
from topicmood.preprocessing.reading.reviews import Reviews


def emotion_reader(encoder: EncoderName) -> Callable[[Reviews], pd.DataFrame]:
    """Gives the table of emotions.csv. Made before the fit, so that a missing encoder is told at once."""
    # An analysis without emotions is spared these slow imports.
    from topicmood.classifiers.emotions import emotion_classifier
    from topicmood.classifiers.workflow import label_table

    labelled = partial(label_table, emotion_classifier(encoder))

    def read(reviews: Reviews) -> pd.DataFrame:
        table = labelled(reviews).dropna(subset="label").drop(columns=["path", "skipped", "text"])
        return table.rename(columns={"label": "emotion"}).reset_index()

    return read
