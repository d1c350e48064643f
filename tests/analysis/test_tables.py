import re

import numpy as np
import pandas as pd
import pyro
import pytest

import topicmood
from topicmood.analysis.demo import INCIDENT, SUBJECTS
from topicmood.models import Bag, Opinions, Row, Table

QUICK = {"topics": 4, "sweeps": 30, "chains": 2, "progress": False}


def read(folder, name):
    return pd.read_csv(folder / f"{name}.csv", encoding="utf-8-sig", dtype={"period": str})


def figures(analysis):
    """Plotly refuses any property that it does not know."""
    topic = analysis.topics["topic"][0]
    made = [analysis.plot_topics(), analysis.plot_network(topic)]
    if not analysis.trends.empty:
        made += [analysis.plot_trend(), analysis.plot_trend(topic), analysis.plot_changes()]
    if analysis.has_sentiment:
        made += [analysis.plot_points(), analysis.plot_points(topic, "positive")]
    if analysis.by and not analysis.trends.empty:
        made += [analysis.plot_comparison_trend(), analysis.plot_comparison_trend(topic)]
    if analysis.by:
        made += [analysis.plot_comparison(), analysis.plot_comparison(topic)]
    return made


def visible(page):
    return re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)


@pytest.fixture(scope="module")
def demo(sample, tmp_path_factory):
    reviews = sample.assign(customer=[f"customer-{row}" for row in sample.index])
    reviews.loc[::50, "date"] = pd.NaT
    reviews.loc[7, "text"] = "此用户未填写评价内容"
    reviews.loc[8, "item"] = "=1+1"
    folder = tmp_path_factory.mktemp("demo")
    options = {"topics": 6, "sweeps": 150, "chains": 2, "by": "item", "progress": False}
    return topicmood.analyze(reviews, folder, **options), reviews, folder


@pytest.mark.parametrize(
    ("name", "keys"), [("topics", []), ("trends", ["period"]), ("comparison", ["group"])]
)
def test_counting_opinions_csv_gives_each_table(demo, name, keys):
    _, reviews, folder = demo
    facts = {
        "period": reviews["date"].dt.strftime("%Y-%m"),
        "group": reviews["item"].replace("=1+1", "'=1+1"),
    }
    opinions = read(folder, "opinions").join(pd.DataFrame(facts), on="row")
    counted = opinions.groupby([*keys, "topic"]).agg(
        reviews=("row", "nunique"),
        opinions=("row", "size"),
        positive_share=("sentiment", lambda sentiments: (sentiments == "positive").mean()),
    )
    table = read(folder, name).set_index([*keys, "topic"]).sort_index()
    pd.testing.assert_frame_equal(table[counted.columns], counted, atol=1e-6)
    assert table.eval("0 <= low <= positive_share <= high <= 1").all()


def test_every_row_is_in_opinions_or_skipped(demo):
    _, reviews, folder = demo
    skipped = read(folder, "skipped")["row"]
    assert 7 in skipped.to_numpy()
    assert sorted([*read(folder, "opinions")["row"].unique(), *skipped]) == list(reviews.index)


def test_the_planted_incident_is_the_only_change(demo):
    analysis, _, folder = demo
    topic = analysis.opinions["topic"][
        analysis.opinions["aspect"].isin(SUBJECTS[INCIDENT[0]].aspects.split())
    ]
    changes = read(folder, "changes")
    assert set(changes["period"]) == {INCIDENT[1]}
    assert changes.loc[changes["point"].isna(), ["topic", "direction"]].to_numpy().tolist() == [
        [topic.mode()[0], "worse"]
    ]
    assert set(changes.dropna(subset="point")["topic"]) == {topic.mode()[0]}
    assert f"{analysis.model.names[topic.mode()[0]]} got worse in {INCIDENT[1]}" in analysis.summary()


def test_the_summary_and_the_notebook_show_every_topic_with_its_terms(demo):
    analysis = demo[0]
    for shown in (analysis.summary(), analysis._repr_html_()):
        for topic, terms in analysis.model.posterior.top_terms(5).items():
            assert analysis.model.names[topic] in shown
            assert ", ".join(terms) in shown


def test_an_unused_column_reaches_no_output(demo):
    for path in demo[2].glob("*.*"):
        assert b"customer-1" not in path.read_bytes(), path.name


def test_a_plot_draws_its_table(demo):
    analysis = demo[0]
    figure = analysis.plot_trend(2)
    dots = next(trace for trace in figure.data if trace.customdata is not None)
    own = analysis.trends.query("topic == 2")
    assert np.allclose(dots.customdata, own[["positive_share", "low", "high", "opinions"]], atol=1e-4)
    assert len(figures(analysis)) == 11


def test_a_later_run_removes_outdated_results_but_not_a_file_of_the_user(demo, tmp_path):
    analysis = demo[0]
    plain = topicmood.Analysis(analysis.reviews, analysis.corpus, analysis.model, analysis.passages)
    (tmp_path / "comparison.csv").write_bytes((demo[2] / "comparison.csv").read_bytes())
    plain.model.save(tmp_path / "model.zip")
    topicmood.diagnose(tmp_path, tmp_path)
    assert (tmp_path / "diagnostics.html").exists()
    plain.save(tmp_path)
    assert not (tmp_path / "comparison.csv").exists()
    assert not (tmp_path / "diagnostics.html").exists()
    (tmp_path / "comparison.csv").write_text("mine")
    plain.save(tmp_path)
    assert (tmp_path / "comparison.csv").read_text() == "mine"


def with_neutral(corpus: Opinions, topics: int):
    theta = pyro.sample("theta", Table(1.0, topics))
    pi = pyro.sample("pi", Table(1.0, topics, 3))
    phi = pyro.sample("phi", Table(0.1, topics, corpus.size("term")))
    psi = pyro.sample("psi", Table(0.1, 3, corpus.size("mood")))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta))
        sentiment = pyro.sample("sentiment", Row(pi, topic))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
        pyro.sample("mood", Bag(psi, sentiment), obs=unit["mood"])


@pytest.mark.parametrize("model", ["tsem", "tsem-n", "jst", "asum", "wlda", with_neutral])
def test_every_model_gives_a_report(sample, tmp_path, model):
    analysis = topicmood.analyze(
        sample[::10], tmp_path, model=model, by="item", report_language="en", **QUICK
    )
    topics, page = read(tmp_path, "topics"), visible((tmp_path / "report.html").read_text("utf-8"))
    opinions = read(tmp_path, "opinions")
    assert topics["opinions"].sum() == len(opinions)
    assert ("Top praise" in page) == (model != "wlda") == topics["positive_share"].notna().all()
    if model != "wlda":
        positive = (opinions["sentiment"] == "positive").groupby(opinions["topic"]).mean()
        assert np.allclose(topics["positive_share"], positive, atol=1e-6)
    assert ('"negative","neutral"]' in (tmp_path / "report.html").read_text("utf-8")) == (
        model is with_neutral
    )
    assert "<mark>" in page
    assert not re.search(r"\bnan\b", page + analysis.summary() + analysis._repr_html_(), re.IGNORECASE)
    assert figures(analysis)


EDGES = {
    "one review": pd.DataFrame({"text": ["味道很好"], "date": ["2024-03-05"]}),
    "all alike": pd.DataFrame({"text": "物流很慢", "date": pd.date_range("2024-01-01", periods=90)}),
    "one period": pd.DataFrame({"text": ["味道很好，物流很慢", "包装很差"] * 9, "date": "2024-03-05"}),
    "no dates": pd.DataFrame({"text": ["味道很好，物流很慢", "包装很差"] * 9}),
    "dates only where no opinion is": pd.DataFrame(
        {"text": ["味道很好", "昨天到的", "今天到的"], "date": [None, "2023-01-05", "2024-03-05"]}
    ),
}


@pytest.mark.parametrize("edge", EDGES)
def test_edges_give_whole_tables_and_a_page(edge, tmp_path):
    analysis = topicmood.analyze(EDGES[edge], tmp_path, **QUICK)
    for name in ("topics", "trends", "changes"):
        table = read(tmp_path, name).drop(columns="terms", errors="ignore")
        assert table.notna().all(axis=None), name
    assert read(tmp_path, "topics")["opinions"].sum() == len(analysis.opinions) > 0
    assert analysis.changes.empty
    page = visible((tmp_path / "report.html").read_text("utf-8"))
    assert not re.search(r"\b(nan|NaN|NaT|None)\b", page + analysis.summary())
    assert figures(analysis)


def test_a_plot_that_cannot_be_drawn_says_why():
    analysis = topicmood.analyze(EDGES["no dates"], **QUICK)
    with pytest.raises(topicmood.InputError, match="no dates"):
        analysis.plot_trend()
    with pytest.raises(topicmood.InputError, match="by=COLUMN"):
        analysis.plot_comparison()
    with pytest.raises(topicmood.InputError, match="topic 99"):
        analysis.plot_network(99)
