"""experiments/quality.py on generated labels, with a stand-in scorer."""

import runpy
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

SCORER = """
import pandas as pd
read = pd.read_csv
def overlap(a, b):
    return min(a.end, b.end) - max(a.start, b.start)
def score(gold, predicted):
    both = gold.merge(predicted, on="row")
    return {"polarity": (both.sentiment_x == both.sentiment_y).sum() / len(gold), "topic_nmi": 0.25}
"""


def test_it_scores_the_odd_rows_apart_and_only_what_a_method_gives(tmp_path):
    (tmp_path / "opinions").mkdir()
    (tmp_path / "scorer.py").write_text(SCORER)
    pd.DataFrame({"text": ["价格便宜", "发货太慢"] * 20}).to_csv(
        tmp_path / "opinions/toy.reviews.csv", index=False
    )
    # Right on the odd rows only.
    gold = pd.DataFrame({"row": range(40), "start": 0, "end": 4, "sentiment": "negative"})
    gold.to_csv(tmp_path / "opinions/toy.gold.csv", index=False)

    main = runpy.run_path(str(Path(__file__).parents[2] / "experiments/quality.py"))["main"]
    options = ["--seeds", "1", "--only", "tsem-plus", "--only", "rules-alone"]
    result = CliRunner().invoke(
        main, [str(tmp_path), str(tmp_path / "scorer.py"), *options], catch_exceptions=False
    )
    lines = [line.split() for line in result.output.splitlines()]
    assert ["tsem-plus", "odd", "1.000", "0.250"] in lines
    assert ["all", "0.500", "0.250"] in lines
    assert ["rules-alone", "odd", "1.000"] in lines
