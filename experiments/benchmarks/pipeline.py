"""Whole jobs with the rules alone, each in a new process, beside jieba.posseg."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

from topicmood.preprocessing.reading import read_reviews

CHINESE = ("dated/restaurants.csv", "dated/hotels.gbk.csv", "dated/water_heaters.csv", "milk.txt")
REPEATS = 3

# Each prints its seconds, from before the import of the segmenter to the last review.
_TIMED = """
import sys, time
from topicmood.preprocessing.reading import read_reviews
texts = list(read_reviews(sys.argv[1]).table["clean"])
start = time.perf_counter()
{}
for text in texts: {}
print(time.perf_counter() - start)
"""
_POSSEG = _TIMED.format("from jieba import posseg", "posseg.lcut(text)")
_OPINIONS = _TIMED.format(
    "from topicmood.preprocessing.chinese import Chinese; ours = Chinese()", "ours.opinions(text)"
)
COMMAND = "from topicmood.cli.main import main; main()"


class Usage(NamedTuple):
    seconds: float
    gigabytes: float


def extraction(data: Path) -> pd.DataFrame:
    """Seconds from Chinese text to opinions in one process, dictionary loading included."""
    rows = [(file, _printed(_POSSEG, data / file), _printed(_OPINIONS, data / file)) for file in CHINESE]
    table = pd.DataFrame(rows, columns=["file", "posseg", "ours"])
    return table.assign(ratio=table["posseg"] / table["ours"])


def whole_analysis(data: Path) -> pd.DataFrame:
    """Seconds of the whole command with four chains, beside posseg merely tagging the same file."""
    file = data / CHINESE[0]
    rounds = [
        (_printed(_POSSEG, file), *(_analyze(file, "--topics", topics).seconds for topics in ("20", "auto")))
        for _ in range(REPEATS)
    ]
    seconds = [median(each) for each in zip(*rounds, strict=True)]
    return pd.DataFrame({"work": ["posseg", "--topics 20", "--topics auto"], "seconds": seconds})


def first_run(data: Path) -> pd.DataFrame:
    """Seconds of the default analysis with and without numba's cache. The difference is compile time."""
    with tempfile.TemporaryDirectory() as cache:
        first, second = (_analyze(data / CHINESE[0], NUMBA_CACHE_DIR=cache).seconds for _ in range(2))
    return pd.DataFrame([{"first": first, "second": second, "compiling": first - second}])


def scale(data: Path) -> pd.DataFrame:
    """The whole command at 20 topics on large inputs, with the peak memory of all its processes."""
    rows = []
    for count in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            reviews, file = spliced_reviews(data, count), Path(folder, "reviews.csv")
            reviews.to_csv(file, index=False)
            distinct = reviews["text"].str.split("，").explode().duplicated().eq(False).mean()
            del reviews
            rows.append((count, distinct, *_analyze(file, "--topics", "20")))
    return pd.DataFrame(rows, columns=["reviews", "distinct_clauses", *Usage._fields])


def spliced_reviews(data: Path, count: int) -> pd.DataFrame:
    """Generated reviews, whose every clause is the start of one real clause and the end of another.

    Real reviews drawn again and again would let a cache of clauses do all the work.
    """
    texts = pd.concat([read_reviews(data / file).table["clean"] for file in CHINESE])
    clauses = sorted({clause for text in texts for clause in re.findall(r"[一-鿿]{4,12}", text)})
    random = np.random.default_rng(0)
    lengths = random.integers(1, 9, count)
    picks = iter(random.integers(len(clauses), size=(lengths.sum(), 2)))
    spliced = (clauses[first][:4] + clauses[second][-4:] for first, second in picks)
    dates = pd.Timestamp("2018-01-01") + pd.to_timedelta(np.sort(random.integers(6 * 365, size=count)), "D")
    reviews = ["，".join(next(spliced) for _ in range(length)) for length in lengths]
    return pd.DataFrame({"date": dates, "text": reviews})


def _printed(script: str, file: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", script, file], stderr=subprocess.DEVNULL))


def _analyze(file: Path, *options: str, **environment: str) -> Usage:
    return usage_of_analysis(file, "--encoder", "none", *options, **environment)


def usage_of_analysis(file: Path, *options: str, **environment: str) -> Usage:
    with tempfile.TemporaryDirectory() as out:
        start, peak = perf_counter(), 0
        command = [sys.executable, "-c", COMMAND, "analyze", str(file), "--out", out, *options]
        process = psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            sleep(0.05)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Usage(perf_counter() - start, peak / 2**30)
