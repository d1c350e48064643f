"""analysed-reviews.zip: the labelled reviews of an analysis, from which `edit` makes its outputs again."""

from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from topicmood.analysis.counts import Counts
from topicmood.analysis.files import REVIEWS_FORMAT
from topicmood.analysis.findings.tables import Findings
from topicmood.analysis.fitted import FittedModel
from topicmood.preprocessing.corpus import Bags, Corpus
from topicmood.preprocessing.reading.reviews import Reviews
from topicmood.support.archive import Plain, damaged, read_archive, write_archive
from topicmood.support.errors import InputError

_VERSION = 1


def save_record(findings: Findings, report_language: str | None, path: Path) -> None:
    reviews, counts, (corpus, passages) = findings.reviews, findings.rescored, findings.as_labelled
    content = {
        "fit": _fingerprint(findings.model),
        "reviews": vars(reviews) | {"columns": _needed_columns(findings)},
        "corpus": {
            "unit": corpus.unit,
            "reviews": corpus.reviews[["period", "rating"]].assign(time=reviews.table["time"]),
            "units": corpus.units,
            "bags": {
                name: vars(bag) | {"vocabulary": bag.vocabulary.tolist()} for name, bag in corpus.bags.items()
            },
        },
        "unlabelled": list(corpus.passages),
        "passages": passages,
        "rescored": counts and counts.to_plain(),
        "options": {"by": findings.by, "keep": findings.keep, "report_language": report_language},
        "emotions": findings.emotions,
    }
    write_archive(path, REVIEWS_FORMAT, _VERSION, content)


def load_record(path: Path, model: FittedModel) -> dict[str, Any]:
    """The arguments of `Analysis`, with the passages in their unedited topics."""
    content = read_archive(path, REVIEWS_FORMAT, _VERSION)
    try:
        if content["fit"] != _fingerprint(model):
            raise InputError(
                f"{path} is of another analysis than the model beside it; {renewal(path.parent)}"
            )
        corpus, passages, counts = content["corpus"], content["passages"], content["rescored"]
        bags = {
            name: Bags(**bag | {"vocabulary": pd.Index(bag["vocabulary"])})
            for name, bag in corpus["bags"].items()
        }
        return _tupled(content["options"]) | {
            "reviews": Reviews(**_tupled(content["reviews"])),
            "corpus": Corpus(**corpus | {"bags": bags}, passages=passages[content["unlabelled"]]),
            "model": model,
            "passages": passages,
            "rescored": counts and Counts.from_plain(counts),
            "emotions": content["emotions"],
        }
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path, REVIEWS_FORMAT) from error


def renewal(folder: Path) -> str:
    return (
        f"run topicmood analyze FILE --like {folder} --out {folder}, which keeps its topics, and then edit."
    )


def _needed_columns(findings: Findings) -> pd.DataFrame:
    """Those that the user named. Of a shop's column that they did not, only which reviews share a value."""
    named = [findings.by, *findings.keep]
    columns = findings.reviews.columns
    columns = columns.loc[:, columns.columns.isin([*named, *findings.strata.columns])]
    for name in columns.columns[~columns.columns.isin(named)]:
        codes = pd.Series(columns[name].factorize()[0], columns.index).astype(columns[name].dtype)
        columns = columns.assign(**{name: ("group " + codes).where(columns[name] != "", "")})
    return columns


def _fingerprint(model: FittedModel) -> str:
    return joblib.hash((np.ascontiguousarray(model.posterior.cells).tobytes(), len(model.names)))


def _tupled(fields: Plain) -> Plain:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
