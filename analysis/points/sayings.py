"""Sayings: the distinct wordings of a corpus's opinions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from topicmood.analysis.points.words import SCALE, VERDICT, words_of
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.reading.reviews import Reviews

# In Chinese and Thai a space ends a clause too.
_PAUSE = re.compile(r"[,.;:!?()\n，。；：！？、（）…～~]|(?<=[^\x00-\u052f]) | (?=[^\x00-\u052f])")
_REACH = 60
# The encoder may have read the same words in another clause, and a few entries of the meaning show that.
_TELLING_ENTRIES = 4


@dataclass(frozen=True)
class Sayings:
    """
    Attributes:
        of_passage: Each passage's saying, as a position in the rest.
        witnesses: For each passage, a number for its review's text. Pasted reviews share one.
        table: `text`, and `reviews`, the number of witnesses that say it.
        words: saying × `vocabulary`, with the signs of `words_of`.
        describes: By word, whether it is on a scale or in the lexicon.
        judges: Whether a saying has a word of bare praise or blame, which `words` leaves out.
        meaning: saying × width, if an encoder read the corpus; otherwise the width is 0.
    """

    of_passage: np.ndarray
    witnesses: np.ndarray
    table: pd.DataFrame
    words: csr_array
    vocabulary: pd.Index
    describes: np.ndarray
    judges: np.ndarray
    meaning: np.ndarray

    @classmethod
    def of(cls, reviews: Reviews, corpus: Corpus, languages: Languages) -> "Sayings":
        passages, own = corpus.passages, reviews.table.loc[corpus.reviews.index]
        review = corpus.reviews.index.get_indexer(passages["row"])
        meaning = corpus.vectors.get("meaning", np.zeros((len(passages), 0), np.int8))
        said = pd.DataFrame(meaning[:, :_TELLING_ENTRIES]).assign(
            text=pd.array(list(_stretches(own["clean"], review, passages)), dtype="str"),
            language=own["language"].array[review],
        )
        codes = said.groupby(list(said), sort=False, observed=True).ngroup().to_numpy()
        first = np.unique(codes, return_index=True)[1]
        texts, names = said["text"].array[first], said["language"].array[first].tolist()
        found = [words_of(languages[name], text) for name, text in zip(names, texts.tolist(), strict=True)]
        judges = np.array([each.pop(VERDICT, 0) for each in found], bool)
        columns, vocabulary = pd.factorize(np.array(list(chain.from_iterable(found)), object))
        signs = np.fromiter(chain.from_iterable(map(dict.values, found)), np.float32)
        words = csr_array((signs, columns, np.cumsum([0, *map(len, found)])), (len(found), len(vocabulary)))
        witnesses = pd.factorize(own["clean"])[0][review]
        table = pd.DataFrame(
            {"text": texts, "reviews": pd.Series(witnesses).groupby(codes).nunique().to_numpy()}
        )
        polarity = languages.main.lexicon.polarity
        describes = np.array([word[0] == SCALE or polarity(word) != 0 for word in vocabulary], bool)
        return cls(
            codes,
            witnesses,
            table,
            words,
            pd.Index(vocabulary, dtype=object),
            describes,
            judges,
            meaning[first],
        )

    @property
    def is_empty(self) -> np.ndarray:
        """A bare verdict, or nothing that can be compared."""
        return (np.diff(self.words.indptr) == 0) & (self.judges | (self.meaning.shape[1] == 0))


def _stretches(texts: pd.Series, review: np.ndarray, passages: pd.DataFrame) -> Iterator[str]:
    """Each opinion with the rest of its clause. Words between two opinions go to the later one."""
    starts, ends, written = passages["start"].to_numpy(), passages["end"].to_numpy(), texts.tolist()
    follows = np.append(False, review[1:] == review[:-1])
    firsts = np.minimum(np.maximum(np.where(follows, np.roll(ends, 1), 0), starts - _REACH), starts)
    nexts = np.where(np.roll(follows, -1), np.roll(starts, -1), np.iinfo(starts.dtype).max)
    columns = (review, firsts, starts, ends, nexts)
    for at, first, start, end, following in zip(*(column.tolist() for column in columns), strict=True):
        text = written[at]
        before = _PAUSE.split(text[first:start])[-1]
        if len(before) == _REACH:
            before = before.partition(" ")[2]
        pause = _PAUSE.search(text, end, end + _REACH)
        last = pause.start() if pause else len(text)
        yield text[start - len(before) : last if last <= min(following, end + _REACH) else end].strip()
