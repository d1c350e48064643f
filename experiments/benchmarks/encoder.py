"""The default analysis beside BERTopic, which has the same encoder, and at scale."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from benchmarks.pipeline import CHINESE, Usage, spliced_reviews, usage_of_analysis

_BERTOPIC = """
import sys, pandas
from bertopic import BERTopic
texts = pandas.read_csv(sys.argv[1], nrows=int(sys.argv[2]))["text"].dropna().tolist()
BERTopic(language="multilingual").fit_transform(texts)
"""


def beside_bertopic(data: Path) -> pd.DataFrame:
    """Seconds of each whole process. BERTOPIC_PYTHON may name another environment's interpreter."""
    file = data / CHINESE[0]

    def bertopic(rows: int) -> float:
        start, python = perf_counter(), os.environ.get("BERTOPIC_PYTHON", sys.executable)
        subprocess.run([python, "-c", _BERTOPIC, str(file), str(rows)], check=True)
        return perf_counter() - start

    # Neither is timed downloading, or filling a cache of compiled code.
    bertopic(300)
    usage_of_analysis(file)
    seconds = {
        "BERTopic": bertopic(sys.maxsize),
        "topicmood": usage_of_analysis(file).seconds,
        "--encoder none": usage_of_analysis(file, "--encoder", "none").seconds,
    }
    table = pd.DataFrame(seconds.items(), columns=["work", "seconds"])
    return table.assign(share=table["seconds"] / seconds["BERTopic"])


def encoder_scale(data: Path) -> pd.DataFrame:
    """The whole command at 20 topics. Distinct clauses show the time, and a million reviews the memory."""
    rows = []
    for make, count in ((spliced_reviews, 10_000), (spliced_reviews, 50_000), (_reshuffled, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            make(data, count).to_csv(file := Path(folder, "reviews.csv"), index=False)
            rows.append((count, make is spliced_reviews, *usage_of_analysis(file, "--topics", "20")))
    return pd.DataFrame(rows, columns=["reviews", "distinct_clauses", *Usage._fields])


def _reshuffled(data: Path, count: int) -> pd.DataFrame:
    """Generated reviews of three to six real clauses. Few are new to the encoder, which saves an hour."""
    clauses = pd.read_csv(data / CHINESE[0])["text"].str.findall("[一-鿿]{4,12}").explode().dropna().unique()
    random = np.random.default_rng(0)
    texts = [
        "，".join(clauses[at] for at in random.integers(20_000, size=n)) for n in random.integers(3, 7, count)
    ]
    days = pd.to_timedelta(np.sort(random.integers(6 * 365, size=count)), "D")
    return pd.DataFrame({"date": pd.Timestamp("2018-01-01") + days, "text": texts})
