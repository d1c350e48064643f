"""From a source to reviews, their language, and a corpus, each in one call."""

import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.corpus.building import build_corpus
from topicmood.preprocessing.corpus.periods import without_stray_dates
from topicmood.preprocessing.encoder.reader import RulesAndEncoder
from topicmood.preprocessing.encoder.source import EncoderName, Unavailable, find_encoder
from topicmood.preprocessing.encoder.training import learnt
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.languages import Languages, count_languages, language_class, ours, recognise
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.opinions.extractor import Extractor, Rules
from topicmood.preprocessing.reading import Source, read_reviews, read_words, without_spam
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.support.errors import InputError

#: The path of a file of words, or the words themselves.
WordList = str | os.PathLike[str] | Iterable[str]


def usable_reviews(source: Source, **reading: Any) -> Reviews:
    """The reviews to fit a model on: at least one, and no pasted spam. See `read_reviews` for the options."""
    return at_least_one(without_stray_dates(without_spam(read_reviews(source, **reading))))


def at_least_one(reviews: Reviews) -> Reviews:
    if not len(reviews):
        reasons = ", ".join(
            f"{count:,} × {reason}" for reason, count in reviews.skipped.value_counts().items()
        )
        raise InputError(f"There is no usable review ({reasons or 'the input has no rows'}).")
    return reviews


def language_for(
    reviews: Reviews,
    language: str | Language | None = None,
    *,
    positive: WordList = (),
    negative: WordList = (),
    replace_lexicon: bool = False,
    dictionary: WordList = (),
) -> Language:
    """The reviews' main language, named or recognised, with the user's own words."""
    if isinstance(language, Language):
        if positive or negative or dictionary or replace_lexicon:
            raise InputError(
                "A Language object already has its lexicon and dictionary; pass its name instead."
            )
        return language
    kind = language_class(language or recognise(reviews.table["clean"].array))
    own = Lexicon(frozenset(word_list(positive)), frozenset(word_list(negative)))
    if replace_lexicon and not (own.positive and own.negative):
        raise InputError("--replace-lexicon needs both --positive and --negative.")
    return kind(own if replace_lexicon else kind.bundled_lexicon() | own, word_list(dictionary))


def with_languages(
    reviews: Reviews, language: str | Language | None = None, *, any_language: bool = False, **words: Any
) -> tuple[Reviews, Languages]:
    """The reviews, each marked with its language, and those of ours among them. See `language_for`."""
    # Each language takes the lists, and an iterator or a pipe can be read only once.
    words |= {name: word_list(words[name]) for name in words.keys() - {"replace_lexicon"}}
    texts = reviews.table["clean"].array
    main = language_for(reviews, language or recognise(texts, any_language=any_language), **words)
    usual = None if language else next(iter(count_languages(texts)))
    reviews = Languages((main,), usual).mark(reviews)
    found = dict.fromkeys(map(ours, reviews.table["language"].value_counts().index if usual else ()))
    names = [name for name in found if name != main.name and (any_language or name != "other")]
    return reviews, Languages((main, *(language_for(reviews, name, **words) for name in names)), usual)


def with_extractor(
    reviews: Reviews,
    unit: str,
    language: str | Language | None = None,
    encoder: EncoderName = "default",
    device: str = "cpu",
    progress: bool = False,
    **words: Any,
) -> tuple[Reviews, Extractor]:
    """What reads these reviews, and those of them that it can read: at least one."""
    try:
        found = find_encoder(encoder) if unit == "opinions" else None
    except Unavailable as error:
        logging.getLogger("topicmood").warning("%s The rules read alone, and will miss more.", error)
        found = None
    extractor: Extractor
    if found:
        head, space = learnt(found, progress)
        reviews, languages = with_languages(reviews, language, any_language=head.knows("other"), **words)
        extractor = RulesAndEncoder(languages, found, head, space, device)
    else:
        reviews, languages = with_languages(reviews, language, **words)
        extractor = Rules(languages)
    return at_least_one(extractor.readable(reviews, unit)), extractor


def load_corpus(
    source: Source,
    unit: str,
    *,
    language: str | Language | None = None,
    period: str | None = None,
    min_count: int | None = None,
    encoder: EncoderName = "default",
    device: str = "cpu",
    progress: bool = False,
    positive: WordList = (),
    negative: WordList = (),
    replace_lexicon: bool = False,
    dictionary: WordList = (),
    **reading: Any,
) -> Corpus:
    """A corpus of "words", "pairs", "sentences" or "opinions" from files or a DataFrame; see `analyze`."""
    words = {"positive": positive, "negative": negative, "replace_lexicon": replace_lexicon}
    reviews, extractor = with_extractor(
        usable_reviews(source, **reading),
        unit,
        language,
        encoder,
        device,
        progress,
        dictionary=dictionary,
        **words,
    )
    reviews = replace(reviews, columns=reviews.columns.apply(_as_numbers))
    run = extractor.runner(None, progress) if progress else None
    return build_corpus(reviews, extractor, unit, period=period, min_count=min_count, run=run)


def _as_numbers(column: pd.Series) -> pd.Series:
    """A column of plain numbers as such. A code such as 007, or one too long for a float, stays text."""
    filled = column[column != ""]
    if filled.empty or not filled.str.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[-+][0-9]+)?").all():
        return column
    return pd.to_numeric(filled).reindex(column.index)


def word_list(words: WordList) -> list[str]:
    return read_words(words) if isinstance(words, str | os.PathLike) else list(words)
