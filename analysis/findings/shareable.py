"""The same findings, less what must not be sent on: contact details, and sellers' replies."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from topicmood.analysis.findings.contact_details import (
    MASK,
    contact_spans,
    folded,
    mask_contacts,
    may_hold_contacts,
)
from topicmood.analysis.findings.entities import decoded, with_decoded
from topicmood.analysis.findings.point_changes import PointChanges
from topicmood.analysis.findings.shares import Shares
from topicmood.analysis.findings.strata import Strata
from topicmood.analysis.findings.tables import Findings
from topicmood.preprocessing.reading.cleaning import blank_replies

_WORD = re.compile(r"[a-zà-ɏ]+|\d+", re.IGNORECASE)
# The number of a product or a shop can have the shape of a phone number. By the name of the column, these
# are kept: any digits where it says that it holds codes, and else those that are no Chinese or Thai phone.
_SOLD = "(item|product|shop|store|branch|hotel|listing|商品|产品|店铺|门店|สินค้า|ร้าน|สาขา)"
_CODES_BY_COLUMN = {
    f"sku|asin|isbn|货号|รหัส{_SOLD}|{_SOLD}[ _-]?(id|no|code|编号|编码)": "[0-9]+",
    _SOLD: "[1-9][0-9]{9}",
}


@dataclass(frozen=True)
class _Secrets:
    """A segmenter cuts an address into words, which can then become terms, aspects and topics' names.

    Attributes:
        rows: The reviews that hold a contact detail.
        words: Their words that the reviews use nowhere but in contact details.
        terms: The model's terms that give a contact detail away.
    """

    rows: pd.Index
    words: frozenset[str]
    terms: frozenset[str] = frozenset()

    def masked(self, phrase: str) -> str:
        phrase = mask_contacts(phrase)
        for word in _WORD.finditer(folded(phrase)):
            if word[0].lower() in self.words:
                phrase = phrase[: word.start()].ljust(word.end(), MASK) + phrase[word.end() :]
        return phrase

    def given_away_by(self, phrases: Iterable[str]) -> list[str]:
        return [phrase for phrase in phrases if self.masked(phrase) != phrase]


@dataclass(frozen=True, repr=False)
class _Shareable(Findings):
    """Every word comes from the masked texts and names. The figures are the original's."""

    original: Findings = field(kw_only=True)
    secrets: _Secrets = field(kw_only=True)

    @cached_property
    def shares(self) -> Shares:
        return self.original.shares

    @cached_property
    def strata(self) -> Strata:
        return self.original.strata

    @cached_property
    def points(self) -> pd.DataFrame:
        """With no `quote`, which is cut from the text as written."""
        points = self.original.points.drop(columns="quote")
        names = self.model.points.table["name"][points["point"]].array
        return points.assign(name=names, topic_name=self._named(points)["name"])

    def point_quotes(self, point: int) -> np.ndarray:
        return self.original.point_quotes(point)

    @cached_property
    def topic_changes(self) -> pd.DataFrame:
        return self._named(self.original.topic_changes)

    @cached_property
    def _point_changes(self) -> PointChanges:
        return self.original._point_changes

    @cached_property
    def mix_changes(self) -> pd.DataFrame:
        return self._named(self.original.mix_changes)

    @cached_property
    def comparison_trends(self) -> pd.DataFrame | None:
        trends = self._regrouped(self.original.comparison_trends)
        return None if trends is None else self._named(trends)

    @cached_property
    def groups(self) -> pd.Categorical | None:
        if (groups := self.original.groups) is None:
            return None
        names = groups.categories.to_series(index=range(len(groups.categories)))
        masked = _masked(names.map(blank_replies).str.rstrip())
        for column, code in _CODES_BY_COLUMN.items():
            if re.fullmatch(column, str(self.by), re.IGNORECASE):
                masked = masked.mask(names.str.fullmatch(code), names)
        return groups.rename_categories(_distinct(masked))

    @cached_property
    def group_tallies(self) -> pd.DataFrame | None:
        return self._regrouped(self.original.group_tallies)

    @cached_property
    def group_period_tallies(self) -> pd.DataFrame | None:
        return self._regrouped(self.original.group_period_tallies)

    def _regrouped(self, table: pd.DataFrame | None) -> pd.DataFrame | None:
        if table is None or self.groups is None or self.original.groups is None:
            return None
        masked = dict(zip(self.original.groups.categories, self.groups.categories, strict=True))
        return table.assign(group=table["group"].map(masked))

    def term_counts(self, topic: int, sentiment: str) -> pd.Series:
        return self.original.term_counts(topic, sentiment).drop(self.secrets.terms, errors="ignore")

    @cached_property
    def top_terms(self) -> pd.Series:
        secret = self.secrets.terms
        return self.original.top_terms.map(lambda terms: [term for term in terms if term not in secret])


def shareable(findings: Findings) -> Findings:
    """The spans of its opinions point into its own texts, in which entities are decoded too."""
    reviews, model = findings.reviews, findings.model
    own_words = _without_replies(reviews.table["text"], reviews.table["clean"])
    own_words, passages = with_decoded(own_words, findings.passages)
    masked = _masked(own_words)
    differs = own_words != masked
    secrets = _secrets(findings, own_words[differs], masked[differs])
    points = model.points.table.assign(name=model.points.table["name"].map(decoded).map(secrets.masked))
    masked_model = replace(
        model,
        names=tuple(_distinct(map(secrets.masked, model.names))),
        points=replace(model.points, table=points),
    )
    is_same = masked_model.names == tuple(model.names) and points.equals(model.points.table)
    return _Shareable(
        replace(reviews, table=reviews.table.assign(text=masked)),
        findings.corpus,
        model if is_same else masked_model,  # A copy would have to judge its topics again.
        _without_secrets(passages, secrets),
        findings.by,
        emotions=findings.emotions,
        unedited=findings.unedited,
        rescored=findings.rescored,
        original=findings,
        secrets=secrets,
    )


def _without_replies(texts: pd.Series, clean: pd.Series) -> pd.Series:
    def own_words(text: str, clean: str) -> str:
        text = text.replace("\xa0", " ")
        if (blanked := blank_replies(text)) == text:
            return text
        # In a text of joined columns, a reply ends with its column, and `clean` has the words after it.
        letters = zip(text, blanked, clean, strict=True)
        return "".join(written if written == left else read for written, left, read in letters).rstrip()

    cleaned = (texts != clean).to_numpy(bool)
    return _with(texts, cleaned, list(map(own_words, texts[cleaned].tolist(), clean[cleaned].tolist())))


def _masked(texts: pd.Series) -> pd.Series:
    suspect = may_hold_contacts(texts)
    return _with(texts, suspect, list(map(mask_contacts, texts[suspect].tolist())))


def _with(texts: pd.Series, where: np.ndarray, others: list[str]) -> pd.Series:
    return texts.mask(where, pd.Series(others, texts.index[where], texts.dtype)) if others else texts


def _secrets(findings: Findings, written: pd.Series, masked: pd.Series) -> _Secrets:
    """From the texts that hold contact details, as written and masked."""
    corpus, passages = findings.corpus, findings.passages
    if written.empty:
        return _Secrets(written.index, frozenset())
    terms = corpus.bags["term"]
    is_own = corpus.reviews.index.isin(written.index)[corpus.units["review"]]
    elsewhere = np.bincount(terms.symbols[np.repeat(~is_own, terms.lengths)], minlength=len(terms.vocabulary))
    own_terms = terms.vocabulary[elsewhere == 0]
    own = passages[passages["row"].isin(written.index)]
    words = _words([*own_terms, *own["aspect"], *own["head"], *findings.model.points.table["name"]])
    words -= _words([*terms.vocabulary[elsewhere > 0], *masked])
    contacts = " ".join(folded(text[start:end]) for text in written for start, end in contact_spans(text))
    contacts = contacts.lower()
    secrets = _Secrets(written.index, frozenset(word for word in words if word in contacts))
    return replace(secrets, terms=frozenset(secrets.given_away_by(own_terms)))


def _words(texts: Iterable[str]) -> set[str]:
    return set(_WORD.findall(folded(" ".join(texts)).lower()))


def _without_secrets(passages: pd.DataFrame, secrets: _Secrets) -> pd.DataFrame:
    own = passages["row"].isin(secrets.rows)
    return passages.assign(
        **{
            name: passages[name].mask(passages[name].isin(secret), "")
            for name in ("aspect", "opinion", "head")
            if (secret := secrets.given_away_by(passages[name][own].unique()))
        }
    )


def _distinct(names: Iterable[str]) -> list[str]:
    """Two names may be alike once masked."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return distinct
