"""opinions.csv and skipped.csv, which between them account for every input row."""

import pandas as pd

from topicmood.preprocessing.reading.reviews import Reviews

OPINION_COLUMNS = ["row", "start", "end", "aspect", "opinion", "topic", "sentiment", "probability"]
NO_OPINION = "no opinion found"


def opinion_rows(reviews: Reviews, passages: pd.DataFrame) -> pd.DataFrame:
    """Passages as `label_passages` labels them. A model without sentiment leaves those columns empty.

    Where reviews span columns, `column` names each opinion's, and its span counts within that cell.
    """
    opinions = passages.reindex(columns=OPINION_COLUMNS)
    if not reviews.spans_columns:
        return opinions
    parts = reviews.parts_at(opinions["row"], opinions["start"])
    return opinions.assign(
        start=opinions["start"] - parts["start"],
        end=opinions["end"].clip(upper=parts["end"]) - parts["start"],
        column=parts["column"],
    )


def skipped_rows(reviews: Reviews, labelled: pd.Index) -> pd.DataFrame:
    """The `row` and `reason` of every input row but those that were `labelled`."""
    silent = pd.Series(NO_OPINION, reviews.table.index.difference(labelled), reviews.skipped.dtype)
    return pd.concat([reviews.skipped, silent]).sort_index().rename_axis("row").reset_index(name="reason")
