"""Finds the reviews in JSON, however deep they lie among pages, shops, products and envelopes."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from topicmood.preprocessing.reading.names import (
    PARENT,
    Fit,
    any_of,
    fit,
    is_known,
    is_reply,
    names_reviews,
    spelled,
)
from topicmood.preprocessing.reading.part_names import Part, part_of

#: The column for the keys that reviews were filed under, such as their shops.
KEY = "key"

Path = tuple[str, ...]

_WRAPPER = re.compile(
    r"(?:data|result|response|item|list|record|row|page|edge|body|payload|review|comment| )+s?"
)
_NO_REVIEWS = re.compile(
    any_of(
        "tag image photo picture video media question faq error warning reply replie", "标签 图片 回复 回覆"
    )
)
# Words, and not a number, a date, a link or a code.
_WORDS = re.compile(r"[^\W\d]\S* +[^\W\d]|[一-鿿ก-๛]")
_GLANCED_AT = 50


class Unnester:
    """Turns JSON values into one record a review. `wanted` are column names that the user gave."""

    def __init__(self, wanted: Collection[str]) -> None:
        self.wanted = frozenset(wanted)
        self.left_out: dict[str, None] = {}
        self.keys_added = False

    def of_document(self, document: Any) -> Iterator[Any]:
        for item in document if isinstance(document, list) else _table_rows(document):
            yield from self.of_item(item, is_document=item is document)

    def of_item(self, item: Any, *, is_document: bool = False) -> Iterable[Any]:
        """The item itself, or the reviews in it, each with the fields of what encloses it."""
        if isinstance(item, list) and item and all(isinstance(each, dict) for each in item):
            return (record for each in item for record in self.of_item(each))
        if not isinstance(item, dict):
            return [item]
        nested = [key for key, value in item.items() if type(value) in (list, dict)]
        # The usual record, with its user and its pictures, needs no search.
        plain = not (is_document or any(map(names_reviews, nested)))
        if not nested or (plain and self._has_text(item, besides="message")):
            return [item]
        lists = self._lists_of_reviews(item, is_document)
        return self._unnested(item, lists) if lists else [item]

    def _unnested(self, parent: dict[str, Any], lists: dict[Path, list[Any]]) -> Iterator[Any]:
        for path, items in lists.items():
            inherited = _fields_along(parent, path)
            key = ".".join(step for step in path if not _WRAPPER.fullmatch(spelled(step)))
            for item in items:
                for record in self.of_item(item if isinstance(item, dict | list) else {"text": item}):
                    if isinstance(record, dict):
                        record = record | {
                            f"{PARENT}.{name}" if name in record else name: value
                            for name, value in inherited.items()
                        }
                        if key:
                            self.keys_added |= KEY not in record
                            record[f"{PARENT}.{KEY}" if KEY in record else KEY] = key
                    yield record

    def _lists_of_reviews(self, item: dict[str, Any], is_document: bool) -> dict[Path, list[Any]]:
        every = dict(self._lists(item, ()))
        lists = {path: items for path, items in every.items() if not _NO_REVIEWS.search(spelled(path[-1]))}
        named = {path: items for path, items in lists.items() if self._are_reviews(path[-1], items)}
        if self._has_text(item, besides="message"):
            # A post has its comments and a product its reviews, but a review's own comments are replies.
            is_review = any(fit(key, "rating") > 0 or "review" in spelled(key) for key in _scalars(item))
            filed = [path for path, items in named.items() if items and names_reviews(path[-1])]
            chosen = {path: named[path] for path in filed if "review" in path[-1].lower() or not is_review}
        elif any(named.values()):
            chosen = named
        else:
            own = 0 if is_document else _words(_scalars(item))
            chosen = {path: items for path, items in lists.items() if _words(items) > own} or named
            largest = max(chosen.values(), key=_words, default=[])
            chosen = {path: items for path, items in chosen.items() if _are_alike(items, largest)}
        if chosen:
            self.left_out.update((path[-1], None) for path in every if every[path] and path not in chosen)
        return chosen

    def _lists(self, item: dict[str, Any], path: Path) -> Iterator[tuple[Path, list[Any]]]:
        """The lists within objects. An object of reviews under their ids is as good as a list."""
        for key, value in item.items():
            if isinstance(value, list):
                yield (*path, key), value
            elif (
                isinstance(value, dict)
                and _is_keyed_by_id(value)
                and self._are_reviews("", [*value.values()])
            ):
                yield (*path, key), list(value.values())
            elif isinstance(value, dict):
                yield from self._lists(value, (*path, key))

    def _are_reviews(self, key: str, items: list[Any]) -> bool:
        if not any(isinstance(each, dict | list) for each in items):
            return fit(key, "text") > 0 and names_reviews(key)
        return any(map(self._holds_text, items[:_GLANCED_AT]))

    def _holds_text(self, value: Any) -> bool:
        if isinstance(value, list):
            return any(map(self._holds_text, value[:_GLANCED_AT]))
        return isinstance(value, dict) and (
            self._has_text(value, least=Fit.LOOSE)
            or any(
                self._are_reviews(key, each) if isinstance(each, list) else self._holds_text(each)
                for key, each in value.items()
                if not _NO_REVIEWS.search(spelled(key))
            )
        )

    def _has_text(self, item: dict[str, Any], least: Fit = Fit.PLAIN, besides: str = "") -> bool:
        keys = _text_keys(tuple(item), least, self.wanted)
        return any(key != besides and isinstance(item[key], str) for key in keys)


@lru_cache(maxsize=256)  # Most records have the same keys.
def _text_keys(keys: tuple[str, ...], least: Fit, wanted: frozenset[str]) -> list[str]:
    sides = (Part.PROS, Part.CONS)
    return [key for key in keys if fit(key, "text") >= least or key in wanted or part_of(key) in sides]


def _table_rows(document: Any) -> list[Any]:
    """The rows of any layout that pandas writes; else just the document."""
    if not isinstance(document, dict) or not document:
        return [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        rows = (row if isinstance(row, list) else [row] for row in document["data"])
        return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in rows]
    if "schema" in document and isinstance(document.get("data"), list):
        return document["data"]
    has_columns = any(is_known(key) or part_of(key) for key in document)
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        flat = not any(isinstance(cell, dict | list) for value in values for cell in value[:1])
        if flat and (has_columns or not all(map(_words, values))):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if all(isinstance(value, dict) for value in values):
        if any(fit(key, "text") > 0 for key in _scalars(values[0])):
            return [{KEY: key} | value for key, value in document.items()]
        if all(len(_scalars(value)) == len(value) for value in values):
            return [{key: column.get(row) for key, column in document.items()} for row in values[0]]
    return [document]


def _scalars(item: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if not isinstance(value, dict | list)}


def _fields_along(item: Any, path: Path) -> dict[str, Any]:
    """The fields of the objects on the way to a list. Their dates, stars and texts are not the review's."""
    fields: dict[str, Any] = {}
    for step in path:
        for key, value in item.items():
            # {"product": {"name": ...}, "reviews": [...]}, but not the next shop's reviews.
            if isinstance(value, dict) and len(_scalars(value)) == len(value):
                fields |= {f"{key}.{name}": each for name, each in _scalars(value).items()}
        fields |= _scalars(item)
        item = item[step]
    return {
        f"{PARENT}.{key}" if is_known(key) or part_of(key) else key: value for key, value in fields.items()
    }


def _is_keyed_by_id(item: dict[str, Any]) -> bool:
    return bool(item) and all(
        isinstance(value, dict) and re.search(r"\d", key) and not is_reply(key) for key, value in item.items()
    )


def _words(value: Any) -> int:
    """How much prose a value holds."""
    if isinstance(value, dict | list):
        return sum(map(_words, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) and _WORDS.search(value) else 0


def _are_alike(items: list[Any], others: list[Any]) -> bool:
    if items and others and isinstance(items[0], dict) and isinstance(others[0], dict):
        return 2 * len(items[0].keys() & others[0].keys()) > len(others[0])
    return not (items and others) or type(items[0]) is type(others[0])
