"""What really got better or worse, and when; and what only seems to have, because the mix changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_type_hints

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from topicmood.analysis.findings.history import Contrast, History
from topicmood.analysis.findings.strata import Grid

#: The opinions that a change in each direction brings more of.
SENTIMENT_OF = {"better": "positive", "worse": "negative"}

# The prior expects this many changes in a whole analysis, so the more tallies there are, the more each needs.
_EXPECTED_CHANGES, _LARGEST_PRIOR = 12, 0.03


class Change(NamedTuple):
    """A row of changes.csv, less the names."""

    period: str
    topic: int
    direction: str
    probability: float
    measure: str
    before: float
    after: float
    since: str
    until: str
    out_of: int
    size: float
    point: int | None = None

    @property
    def is_lasting(self) -> bool:
        return self.until != self.period


class MixChange(NamedTuple):
    """A row of mix_changes.csv, less the topic's name."""

    period: str
    topic: int
    measure: str
    before: float
    after: float
    before_within: float
    after_within: float
    since: str
    until: str
    groups_before: int
    groups_after: int
    groups_both: int
    size: float


@dataclass(frozen=True)
class Search:
    """Of some topics, each with a history on one grid.

    Attributes:
        history: Makes a topic's. Each is dropped after use, since it is as large as the grid.
    """

    grid: Grid
    topics: Sequence[int]
    history: Callable[[int], History]

    def histories(self) -> Iterator[tuple[int, History]]:
        return ((topic, self.history(topic)) for topic in self.topics)

    def changes(self) -> pd.DataFrame:
        """The incidents and lasting shifts that neither chance nor the mix of groups explains."""
        found = [
            change_of(topic, history, contrast, self.grid.periods)
            for topic, history in self.histories()
            for contrast in history.contrasts()
        ]
        return changes_table(found)

    def mix_changes(self) -> pd.DataFrame:
        found = [
            self._mix_change(topic, history, contrast)
            for topic, history in self.histories()
            for contrast in history.contrasts_of_mix()
        ]
        return _table(MixChange, found)

    def _mix_change(self, topic: int, history: History, contrast: Contrast) -> MixChange:
        seeming = change_of(topic, history.merged, contrast, self.grid.periods)._asdict()
        before, after = (float(side.counted) if side.trials else np.nan for side in history.move(contrast))
        earlier, later = map(self.grid.kinds_in, (contrast.usual, contrast.changed))
        return MixChange(
            **{name: seeming[name] for name in MixChange._fields if name in seeming},
            before_within=before,
            after_within=after,
            groups_before=len(earlier),
            groups_after=len(later),
            groups_both=len(earlier & later),
        )


def change_of(topic: int, history: History, contrast: Contrast, periods: pd.Index) -> Change:
    move = history.move(contrast)
    return Change(
        period=periods[contrast.changed[0]],
        topic=topic,
        direction=history.direction(contrast),
        probability=expit(contrast.log_odds),
        measure="complaint_rate" if history.by_rate else "positive_share",
        before=float(move.usual.counted),
        after=float(move.now.counted),
        since=periods[contrast.usual[0]],
        until=periods[contrast.changed[-1]],
        out_of=int(move.now.trials),
        # A shift's size is that of one of its periods, so that it compares with an incident.
        size=float(abs(move.gap) * move.now.trials) / len(contrast.changed),
    )


def changes_table(changes: Iterable[Change]) -> pd.DataFrame:
    return _table(Change, changes)


def prior_among(tallies: int) -> float:
    """The log odds of a change in any one of so many tallies."""
    return float(logit(min(_EXPECTED_CHANGES / max(tallies, 1), _LARGEST_PRIOR)))


def each_change(table: pd.DataFrame) -> Iterator[Change]:
    for line in table.itertuples() if len(table) else ():  # Most topics have none, and pandas starts slowly.
        change = Change(**{name: getattr(line, name) for name in Change._fields})
        yield change._replace(point=None) if pd.isna(change.point) else change


def _table(row: type, rows: Iterable[tuple]) -> pd.DataFrame:
    types = {name: getattr(kind, "__name__", "Int64") for name, kind in get_type_hints(row).items()}
    table = pd.DataFrame(list(rows), columns=list(types)).astype(types)
    return table.sort_values(["period", "size"], ascending=[True, False], ignore_index=True)
