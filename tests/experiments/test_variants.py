import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

import topicmood
from topicmood import SVI, PyroSVI, fit
from topicmood.cli.main import main
from topicmood.inference import check_sampler, held_out_perplexity, label_passages
from topicmood.models import get_model, simulate
from topicmood.preprocessing.plain import blank_corpus

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
IN_FAMILY = ["reverse_jst", "topics_per_item", "tsem_neutral"]


def variant(name):
    return f"{EXPERIMENTS / 'variants' / name}.py:model"


@pytest.mark.parametrize("name", IN_FAMILY)
def test_the_sampler_is_exact(name):
    assert check_sampler(variant(name), columns={"item": 2}, chains=1_500).passed


@pytest.mark.parametrize("name", IN_FAMILY)
def test_both_engines_agree_and_follow_the_lexicon(sample, name):
    corpus = topicmood.load_corpus(sample[::4], get_model(variant(name)).unit)
    unseen = corpus.units["review"].to_numpy() % 5 == 0
    gibbs, svi = (
        fit(variant(name), corpus.keep(~unseen), 6, engine=each, chains=1) for each in ("gibbs", SVI(30))
    )
    assert held_out_perplexity(svi, corpus.keep(unseen)) < 1.1 * held_out_perplexity(
        gibbs, corpus.keep(unseen)
    )
    terms = corpus.bags["term"]
    sides = np.bincount(np.repeat(corpus.units["passage"], terms.lengths), terms.polarity[terms.symbols])
    sides = sides if corpus.unit == "words" else corpus.passages["polarity"].astype(int)
    for posterior in (gibbs, svi):
        positive = label_passages(posterior, corpus)["positive"]
        assert positive[sides > 0].mean() > positive[sides < 0].mean() + 0.4


def test_a_pair_with_no_polarity_is_neutral():
    model = variant("tsem_neutral")
    made = simulate(model, blank_corpus("pairs", reviews=300, length=4, terms=30), 2)
    labelled = label_passages(fit(model, made.corpus, 2, chains=1), made.corpus)
    assert (labelled["sentiment"][labelled["polarity"].astype(int) == 0] == "neutral").mean() > 0.8
    assert (labelled["sentiment"].cat.codes == made.truth["sentiment"]).mean() > 0.85


def test_any_column_can_name_the_items():
    model = get_model(variant("topics_per_item"), column="shop")
    made = simulate(model, blank_corpus("opinions", reviews=600, length=5, terms=40, columns={"shop": 3}), 1)
    pi = fit(model, made.corpus, 1, engine=SVI(passes=10), chains=1).table("pi")
    assert list(pi["shop"]) == ["shop0", "shop1", "shop2"]
    np.testing.assert_allclose(pi, made.truth["pi"], atol=0.06)


def test_the_random_walk_follows_a_drift_better_than_separate_periods_do():
    separate = get_model(variant("topics_per_item"), column="period")
    truth = expit(np.linspace(1.5, -1.5, 20))
    tables = {"pi": np.stack([truth, 1 - truth], -1)[:, None]}
    pattern = blank_corpus("opinions", reviews=200, length=3, terms=10, periods=20)
    corpus = simulate(separate, pattern, 1, tables=tables).corpus
    walk = fit(variant("random_walk"), corpus, 1, engine=PyroSVI(150, start_passes=5), chains=1)
    errors = [
        abs(each.table("pi")[:, 0, 0] - truth).mean() for each in (walk, fit(separate, corpus, 1, chains=1))
    ]
    assert errors[0] < min(0.06, errors[1])
    assert (walk.draws["pi"].std("draw") > 0.005).all()


@pytest.mark.parametrize("name", ["tsem_neutral", "random_walk"])
def test_a_variant_runs_from_the_command(sample, tmp_path, name):
    sample[::5].to_csv(tmp_path / "reviews.csv", index=False)
    options = ["--out", tmp_path / "out", "--model", variant(name), "--topics", 3, "--chains", 1]
    result = CliRunner().invoke(main, list(map(str, ["analyze", tmp_path / "reviews.csv", *options])))
    assert result.exit_code == 0, result.output
    assert {"positive", "negative"} <= set(pd.read_csv(tmp_path / "out/opinions.csv")["sentiment"])
    assert pd.read_csv(tmp_path / "out/topics.csv")["positive_share"].between(0, 1).any()


def test_the_gpu_benchmark_runs_small_on_the_cpu():
    command = runpy.run_path(str(EXPERIMENTS / "benchmarks/gpu.py"))["main"]
    result = CliRunner().invoke(command, ["--device", "cpu", "--tokens", "2000", "--no-compile"])
    assert result.exit_code == 0, result.output
    svi, *_, gibbs = (line.split() for line in result.output.rpartition("perplexity")[2].strip().splitlines())
    assert (svi[0], gibbs[0]) == ("svi", "gibbs")
    assert float(svi[3]) == pytest.approx(float(gibbs[3]), rel=0.25)
