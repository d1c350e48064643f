"""experiments/sentences.py on generated labels, with a stand-in scorer."""

import runpy
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

SCORER = """
import pandas as pd
read = pd.read_csv
def score(gold, predicted):
    both = gold.merge(predicted, on="row")
    return {"polarity": (both.sentiment_x == both.sentiment_y).sum() / len(gold)}
"""


def test_it_scores_the_odd_rows_of_the_sets_named(tmp_path):
    folder = tmp_path / "sentences"
    folder.mkdir()
    (tmp_path / "scorer.py").write_text(SCORER)
    (folder / "unread.en.reviews.csv").touch()
    pd.DataFrame({"text": ["Great staff", "Awful soup"] * 20}).to_csv(
        folder / "toy.en.reviews.csv", index=False
    )
    # Right on the odd rows only.
    pd.DataFrame({"row": range(40), "sentiment": "negative"}).to_csv(folder / "toy.en.gold.csv", index=False)

    main = runpy.run_path(str(Path(__file__).parents[2] / "experiments/sentences.py"))["main"]
    arguments = [str(tmp_path), str(tmp_path / "scorer.py"), "--only", "toy.*"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert ["en", "toy", "1.0"] in [line.split() for line in result.output.splitlines()]
