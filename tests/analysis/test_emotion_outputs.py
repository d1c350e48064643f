"""analyze --emotions."""

from dataclasses import replace

import pandas as pd
import pytest

import topicmood
from topicmood.preprocessing.encoder.source import DEFAULT

BY_MONTH = {
    "2024-01": ("happiness", ["The soup was delicious, I loved it.", "Lovely friendly waiter, thank you!"]),
    "2024-03": ("anger", ["The waiter was rude and lied to us. I'm furious!", "Terrible soup, what a scam!"]),
}


@pytest.fixture(scope="module")
def reviews():
    rows = [
        (f"{month}-{day}", text, emotion)
        for month, (emotion, texts) in BY_MONTH.items()
        for text in texts
        for day in (11, 12, 13)
    ]
    rows += [("2024-01-20", "", None), (None, "The soup was wonderful and the bread was great.", "happiness")]
    return pd.DataFrame(rows, columns=["date", "text", "felt"])


@pytest.fixture(scope="module")
def analysis(reviews, emotion_cache):
    options = {"topics": 2, "sweeps": 20, "chains": 1, "period": "month", "min_count": 1, "progress": False}
    return topicmood.analyze(reviews, emotions=True, encoder=DEFAULT.name, **options)


def test_each_review_has_its_emotion_in_both_tables(analysis, reviews, tmp_path):
    analysis.save(tmp_path)
    emotions, opinions = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("emotions", "opinions"))
    assert emotions.set_index("row")["emotion"].to_dict() == reviews["felt"].dropna().to_dict()
    assert opinions["emotion"].tolist() == reviews["felt"][opinions["row"]].tolist()
    assert 'id="emotions"' in (tmp_path / "report.html").read_text("utf-8")

    replace(analysis, emotions=None).save(tmp_path)
    assert not (tmp_path / "emotions.csv").exists()
    assert 'id="emotions"' not in (tmp_path / "report.html").read_text("utf-8")


def test_a_review_counts_once_for_each_of_its_topics(analysis):
    bars = {bar.name: bar for bar in analysis.plot_emotions().data}
    happy = analysis.opinions.query("emotion == 'happiness'").groupby("topic")["row"].nunique()
    assert (
        list(bars["Happiness"].customdata)
        == happy.reindex(analysis.ranked_topics.index, fill_value=0).tolist()
    )


def test_a_month_with_no_review_is_a_gap(analysis):
    bars = {bar.name: bar for bar in analysis.plot_emotion_trend().data}
    assert (bars["Happiness"].y, bars["Anger"].y) == ((1, None, 0), (0, None, 1))
    topic = analysis.opinions["topic"][0]
    dated = analysis.opinions.query("topic == @topic and row < 12")["row"].nunique()
    assert sum(sum(bar.customdata) for bar in analysis.plot_emotion_trend(topic).data) == dated
