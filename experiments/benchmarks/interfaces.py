"""What an analyst waits for: each command and its Python function, by language and size."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from benchmarks.pipeline import COMMAND, usage_of_analysis

import topicmood
from topicmood.preprocessing.reading import read_reviews

FILES = {
    "chinese": ["dated/hotels.gbk.csv"],
    "english": ["dated/speakers.en.tsv", "dated/rides.en.csv", "polarity/emotions.en.train.csv"],
    "thai": ["thai/wisesight.train.csv"],
}
_NEW_REVIEWS = 200


def interfaces(data: Path) -> pd.DataFrame:
    """Seconds with the defaults. `predict` takes 200 reviews, and Python has warmed up."""
    rows = []
    for language in FILES:
        for count in (200, 20_000):
            with tempfile.TemporaryDirectory() as folder:
                file, new, out = (str(Path(folder, name)) for name in ("reviews.csv", "new.csv", "out"))
                reviews = dated_reviews(data, language, count + _NEW_REVIEWS)
                reviews[:count].to_csv(file, index=False)
                reviews[count:].to_csv(new, index=False)
                row = {
                    "analyze": _command("analyze", file, "--out", out),
                    "edit": _command("edit", out, "--rename", "0=first"),
                    "predict": _command("predict", out, new, "--out", out + "2"),
                }
                topicmood.predict(out, reviews[:_NEW_REVIEWS])
                row["edit()"] = _seconds(topicmood.edit, out, rename={0: "again"})
                row["predict()"] = _seconds(topicmood.predict, out, new)
                rows.append({"language": language, "reviews": count} | row)
    return pd.DataFrame(rows)


def large(data: Path) -> pd.DataFrame:
    """`analyze --encoder none` on 200,000 reviews, with the peak memory of all its processes."""
    rows = []
    for language in FILES:
        with tempfile.TemporaryDirectory() as folder:
            dated_reviews(data, language, 200_000).to_csv(file := Path(folder, "reviews.csv"), index=False)
            rows.append({"language": language} | usage_of_analysis(file, "--encoder", "none")._asdict())
    return pd.DataFrame(rows)


def dated_reviews(data: Path, language: str, count: int) -> pd.DataFrame:
    """Real texts under generated dates. Once those run out, each is half of one and half of another."""
    real = pd.concat(read_reviews(data / file).table["text"] for file in FILES[language])
    random = np.random.default_rng(0)
    texts = list(random.permutation(real.to_numpy()))
    pairs = random.integers(len(texts), size=(max(count - len(texts), 0), 2))
    texts += [texts[one][: len(texts[one]) // 2] + texts[two][len(texts[two]) // 2 :] for one, two in pairs]
    days = pd.to_timedelta(random.integers(3 * 365, size=count), "D")
    return pd.DataFrame({"date": pd.Timestamp("2021-01-01") + days, "text": texts[:count]})


def _command(*arguments: str) -> float:
    return _seconds(
        subprocess.run, [sys.executable, "-c", COMMAND, *arguments], check=True, capture_output=True
    )


def _seconds(function: Callable, *arguments: object, **options: object) -> float:
    start = perf_counter()
    function(*arguments, **options)
    return perf_counter() - start
