"""Each review's emotion, counted by topic and by period."""

from dataclasses import dataclass

import pandas as pd

#: From the pleasant, through none, to the unpleasant.
EMOTIONS = ("happiness", "surprise", "objective", "sadness", "fear", "disgust", "anger")


@dataclass(frozen=True)
class EmotionCounts:
    """Each table counts reviews, with a column for each emotion.

    Attributes:
        reviews: By row, each review's `emotion` and `period`.
        topics: The `row` and `topic` of each opinion. A review counts once for each of its topics.
    """

    reviews: pd.DataFrame
    topics: pd.DataFrame

    def by_topic(self) -> pd.DataFrame:
        return _counted(self.topics.drop_duplicates().join(self.reviews, on="row"), "topic")

    def by_period(self, topic: int | None = None) -> pd.DataFrame:
        if topic is None:
            return _counted(self.reviews, "period")
        return _counted(
            self.reviews.loc[self.topics["row"][self.topics["topic"] == topic].unique()], "period"
        )


def _counted(reviews: pd.DataFrame, by: str) -> pd.DataFrame:
    counts = reviews.groupby([by, "emotion"], observed=True).size().unstack(fill_value=0)
    return counts.reindex(columns=EMOTIONS, fill_value=0)
