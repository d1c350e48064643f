"""opinions.csv and skipped.csv, which between them account for every input row."""

from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from topicmood.preprocessing.reading.names import spelled
from topicmood.preprocessing.reading.reviews import Reviews

OPINION_COLUMNS = [
    "row",
    "start",
    "end",
    "aspect",
    "opinion",
    "topic",
    "sentiment",
    "probability",
    "point",
    "head",
]
NO_OPINION, ONLY_DROPPED = "no opinion found", "only opinions of dropped topics"


def opinion_rows(reviews: Reviews, passages: pd.DataFrame) -> pd.DataFrame:
    """Passages as `Points.label` labels them. A model without sentiment leaves those columns empty.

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


def with_names(opinions: pd.DataFrame, names: Sequence[str], points: pd.Series) -> pd.DataFrame:
    """Given the topics' names in order, and the points' by number."""
    return opinions.assign(
        topic_name=pd.array(names, dtype="str")[opinions["topic"].to_numpy()],
        point_name=points.reindex(opinions["point"].to_numpy(int, na_value=-1)).array,
    )


def skipped_rows(reviews: Reviews, shown: pd.Index, labelled: pd.Index) -> pd.DataFrame:
    """The `row` and `reason` of every input row but those `shown`, which are among those `labelled`."""
    silent = pd.Series(NO_OPINION, reviews.table.index.difference(shown), reviews.skipped.dtype)
    silent = silent.mask(silent.index.isin(labelled), ONLY_DROPPED)
    return pd.concat([reviews.skipped, silent]).sort_index().rename_axis("row").reset_index(name="reason")


def columns_to_keep(reviews: Reviews, wanted: str | Iterable[str]) -> tuple[str, ...]:
    """The input's columns that a user means, whatever their case. Several may have commas between them."""
    known = [*reviews.columns, *reviews.taken.values()]
    by_spelling = {spelled(name): name for name in known}

    def meant(name: str) -> list[str]:
        if name in known or spelled(name) in by_spelling:
            return [name if name in known else by_spelling[spelled(name)]]
        pieces = [piece.strip() for piece in name.replace("，", ",").split(",") if piece.strip()]
        return [name] if pieces == [name] else [each for piece in pieces for each in meant(piece)]

    names = [each for name in ([wanted] if isinstance(wanted, str) else wanted) for each in meant(str(name))]
    return tuple({name: reviews.column(name) for name in names})


def kept_columns(
    reviews: Reviews, columns: Sequence[str], rows: pd.Series, taken: Collection[str]
) -> pd.DataFrame:
    """The input's values in some rows. A column whose name is `taken` becomes "NAME (input)"."""
    kept = {}
    for column in columns:
        name = column
        while name in taken or name in kept or (name != column and name in columns):
            name += " (input)"
        kept[name] = reviews.column(column).reindex(rows).array
    return pd.DataFrame(kept, rows.index)


def with_kept(opinions: pd.DataFrame, reviews: Reviews, columns: Sequence[str]) -> pd.DataFrame:
    return opinions.join(kept_columns(reviews, columns, opinions["row"], opinions.columns))
