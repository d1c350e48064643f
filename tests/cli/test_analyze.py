"""topicmood analyze, as a user runs it."""

import pandas as pd
import pytest
from click.testing import CliRunner

import topicmood
from topicmood.cli.main import main
from topicmood.models import PROGRAMS

QUICK = ("--topics", "4", "--sweeps", "30", "--chains", "2")
COLUMNS = {
    "opinions": "row start end aspect opinion topic sentiment probability",
    "topics": "topic name opinions positive_share low high reliable",
    "trends": "period topic reviews opinions positive_share low high",
    "changes": "period topic direction probability",
    "skipped": "row reason",
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch, sample):
    monkeypatch.chdir(tmp_path)
    reviews = sample.iloc[::20].assign(user="Zhang_Secret")
    reviews.iloc[3, reviews.columns.get_loc("text")] = "此用户未填写评价内容"
    reviews.to_csv("reviews.csv", index=False)


def analyze(*arguments, file="reviews.csv"):
    return CliRunner().invoke(main, ["analyze", file, "--out", "out", *arguments], catch_exceptions=False)


def table(name):
    return pd.read_csv(f"out/{name}.csv")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("model", PROGRAMS)
def test_every_model_writes_every_table_and_accounts_for_every_row(model, tmp_path):
    result = analyze("--model", model, *QUICK)
    assert result.exit_code == 0
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(table(name))
    opinions, topics = table("opinions"), table("topics").set_index("topic")
    assert sorted([*opinions["row"].unique(), *table("skipped")["row"]]) == list(range(200))
    assert opinions["topic"].value_counts().to_dict() == topics["opinions"][topics["opinions"] > 0].to_dict()
    assert topics["terms"].iloc[0].split()[0] in result.output
    texts = pd.read_csv("reviews.csv")["text"]
    assert all(each.opinion in texts[each.row][: each.end] for each in opinions.itertuples())
    assert not any(b"Zhang_Secret" in content for content in contents(tmp_path / "out").values())


def test_the_command_is_the_python_call():
    analyze(*QUICK)
    opinions = topicmood.analyze(pd.read_csv("reviews.csv"), topics=4, sweeps=30, chains=2).opinions
    for column in ("row", "start", "opinion", "topic", "sentiment"):
        assert list(table("opinions")[column]) == list(opinions[column])


def test_own_words_and_seeds_take_effect(tmp_path):
    pd.DataFrame({"text": ["盲盒福袋很咕噜", "味道很香", "快递很慢"] * 9}).to_csv("odd.csv", index=False)
    (tmp_path / "blame.txt").write_text("咕噜\n", encoding="utf-8")
    assert (
        analyze(*QUICK, "--negative", "blame.txt", "--topic", "惊喜=盲盒福袋,價格", file="odd.csv").exit_code
        == 0
    )
    first = table("opinions").iloc[0]
    assert (first["aspect"], first["sentiment"]) == ("盲盒福袋", "negative")
    assert table("topics").set_index("topic")["name"][first["topic"]] == "惊喜"


@pytest.mark.parametrize(
    ("file", "arguments", "cause"),
    [
        ("absent.csv", (), "absent.csv"),
        ("reviews.csv", ("--text", "body"), "body"),
        ("reviews.csv", ("--by", "city"), "city"),
        ("reviews.csv", ("--model", "lsa"), "lsa"),
        ("reviews.csv", ("--topics", "0"), "--topics"),
        ("reviews.csv", ("--topics", "many"), "--topics"),
        ("reviews.csv", ("--topics", "100000"), "--topics"),
        ("reviews.csv", ("--chains", "0"), "--chains"),
        ("reviews.csv", ("--seed", "-1"), "--seed"),
        ("reviews.csv", ("--set", "alpha=-1"), "prior"),
        ("reviews.csv", ("--set", "alpha=NaN"), "prior"),
        ("reviews.csv", ("--model", "jst", "--use-ratings"), "use_ratings"),
        ("reviews.csv", ("--positive", "absent.txt"), "absent.txt"),
        ("reviews.csv", ("--out", "reviews.csv"), "--out"),
        ("reviews.csv", ("--min-count", "1000000"), "--min-count"),
        ("reviews.csv", ("--language", "tokenised", "--model", "jst"), "lexicon"),
        ("filler.csv", (), "no usable review"),
        ("silent.csv", (), "no usable opinions"),
        ("out/opinions.csv", (), "--out"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_earlier_results_alone(file, arguments, cause, tmp_path):
    (tmp_path / "filler.csv").write_text("text\n此用户未填写评价内容\n", encoding="utf-8")
    (tmp_path / "silent.csv").write_text("text\n今天星期三\n", encoding="utf-8")
    (tmp_path / "out").mkdir()
    earlier = '"row","start","end","aspect","opinion","topic"\n0,0,4,"味道","很香",0\n'
    (tmp_path / "out" / "opinions.csv").write_text(earlier, encoding="utf-8-sig")
    before = contents(tmp_path / "out")
    result = analyze(*arguments, file=file)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert contents(tmp_path / "out") == before


EDGES = {
    "one review": {"text": ["味道很香"]},
    "all alike": {"text": ["包装很好"] * 50},
    "one period": {"text": ["味道很香", "快递很慢"] * 5, "date": "2021-03-04"},
    "wild dates": {"text": "味道很香", "date": ["1970-01-01", "2021-03-04", "2021-05-06", "2099-01-01", ""]},
    "a million characters": {"text": ["味道很香快递很慢" * 125_000, "价格很贵"]},
}


@pytest.mark.parametrize(
    "options", [(), ("--model", "jst", "--topics", "30"), ("--model", "tsem")], ids=" ".join
)
@pytest.mark.parametrize("edge", EDGES)
def test_edges_give_a_sensible_result(edge, options):
    reviews = pd.DataFrame(EDGES[edge])
    reviews.to_csv("edge.csv", index=False)
    assert analyze("--sweeps", "20", *options, file="edge.csv").exit_code == 0
    assert table("opinions")["row"].nunique() + len(table("skipped")) == len(reviews)
    assert table("opinions")["probability"].between(0.5, 1).all()
    for name in ("topics", "trends"):
        assert table(name)[["positive_share", "low", "high"]].notna().all(axis=None)
    assert len(set(table("trends")["period"])) <= 2
