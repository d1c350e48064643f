import json
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from topicmood import Gibbs, InputError, fit, run_grid
from topicmood.inference import grid
from topicmood.inference.measures import training_perplexity
from topicmood.models import get_model, simulate
from topicmood.preprocessing.plain import blank_corpus
from topicmood.support.user_code import digest

SHORT = Gibbs(warmup=20, draws=2, thin=1)
VARIANT = """
import pathlib
import pyro
from topicmood.models import Bag, Row, Table, Words

def mine(corpus: Words, topics: int):
    beta = float(pathlib.Path(__file__).with_name("beta.txt").read_text())
    theta = pyro.sample("theta", Table(0.5, corpus.size("review"), topics))
    phi = pyro.sample("phi", Table(beta, topics, corpus.size("term")))
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
"""


@pytest.fixture(scope="module")
def corpus():
    pattern = blank_corpus("words", reviews=120, length=20, terms=40)
    return simulate(get_model("lda", alpha=0.1, beta=0.05), pattern, 4).corpus


@pytest.fixture(autouse=True)
def fits(monkeypatch):
    """The topics and seed of each fit that ran, all in this process."""
    ran = []

    def counted(model, corpus, topics, **options):
        ran.append((topics, options["seed"]))
        return fit(model, corpus, topics, **options)

    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setattr(grid, "fit", counted)
    return ran


def test_each_row_is_the_fit_that_it_names(corpus):
    measures = {"perplexity": training_perplexity, "sizes": lambda fitted, corpus: {"units": len(corpus)}}
    table = run_grid(
        corpus,
        "lda",
        [2, 3],
        settings={"alpha": [0.1, 1]},
        seeds=[5, 6],
        measures=measures,
        held_out=0,
        engine=SHORT,
    )
    assert list(table) == ["model", "alpha", "topics", "seed", "perplexity", "units"]
    assert len(table.drop_duplicates(["alpha", "topics", "seed"])) == 8
    for row in table.itertuples():
        model = get_model(row.model, alpha=row.alpha)
        alone = fit(model, corpus, row.topics, seed=row.seed, chains=1, engine=SHORT)
        assert (row.perplexity, row.units) == (training_perplexity(alone, corpus), len(corpus))


def test_held_out_reviews_are_not_fitted_and_favour_the_true_number_of_topics(corpus):
    measures = {"reviews": lambda posterior, corpus: len(corpus.reviews)}
    table = run_grid(
        corpus, "lda", [1, 4], settings={"alpha": 0.1}, measures=measures, held_out=0.25, engine=SHORT
    )
    assert table["reviews"].between(75, 105).all()
    assert table["held_out_perplexity"].is_monotonic_decreasing


def test_a_stopped_grid_resumes_and_a_widened_one_adds_only_the_new(corpus, fits, tmp_path, monkeypatch):
    whole = run_grid(corpus, "lda", [2, 3, 4], engine=SHORT)
    counted = grid.fit

    def interrupted(model, corpus, topics, **options):
        if topics == 4:
            raise KeyboardInterrupt
        return counted(model, corpus, topics, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(grid, "fit", interrupted)
        run_grid(corpus, "lda", [2, 3, 4], engine=SHORT, folder=tmp_path)
    fits.clear()
    resumed = run_grid(corpus, "lda", np.arange(2, 5), engine=SHORT, folder=tmp_path)
    pd.testing.assert_frame_equal(resumed, whole, check_exact=True)
    run_grid(corpus, "lda", 2, seeds=[0, 1], engine=SHORT, folder=tmp_path)
    assert fits == [(4, 0), (2, 1)]
    assert [list(json.loads(file.read_text())) for file in tmp_path.iterdir()] == [
        ["held_out_perplexity"]
    ] * 4


def test_a_damaged_cell_is_computed_again(corpus, tmp_path):
    first = run_grid(corpus, "lda", 2, engine=SHORT, folder=tmp_path)
    next(tmp_path.iterdir()).write_text("")
    assert run_grid(corpus, "lda", 2, engine=SHORT, folder=tmp_path).equals(first)


def test_no_change_is_served_a_kept_cell(corpus, fits, tmp_path):
    variant, beta = tmp_path / "variant.py", tmp_path / "beta.txt"
    variant.write_text(VARIANT)
    beta.write_text("0.1")

    def is_fitted_anew(source=corpus, model=f"{variant}:mine", **options):
        fits.clear()
        run_grid(source, model, 2, folder=tmp_path / "cells", **{"engine": SHORT} | options)
        return bool(fits)

    assert is_fitted_anew()
    assert not is_fitted_anew()
    variant.write_text(f"# Only a comment is new.\n{VARIANT}")
    assert not is_fitted_anew()
    variant.write_text(VARIANT.replace("0.5", "0.6"))
    assert is_fitted_anew()
    beta.write_text("0.2")
    assert is_fitted_anew()
    terms = corpus.bags["term"]
    assert is_fitted_anew(replace(corpus, bags={"term": replace(terms, symbols=terms.symbols[::-1])}))
    assert is_fitted_anew(engine=replace(SHORT, warmup=21))
    assert is_fitted_anew(chains=2)
    assert is_fitted_anew(held_out=0.2)
    assert is_fitted_anew(measures={"one": lambda posterior, corpus: 1})
    assert is_fitted_anew(measures={"one": lambda posterior, corpus: 2})
    assert is_fitted_anew(model="lda", settings={"beta": 0.1})
    assert is_fitted_anew(model="lda", settings={"beta": 0.2})


CODE = """
import functools, helper
from helper import twice
SCALE = torch.tensor([1.0])

class Rule:
    limit = 7
    _margin = 8
    @staticmethod
    def apply(): return 5

@functools.cache
def recursive(n): return recursive(n - 1) if n in {"a", "b"} else 3

def main(x, power=4):
    return [twice(x) * SCALE + recursive(x) + Rule.apply() + helper.OFFSET for _ in "x"]
"""
HELPER = "OFFSET = 9\ndef twice(x): return 2 * x\n"


@pytest.mark.parametrize("number", "12345789")
def test_the_digest_follows_all_the_code_that_a_function_reaches(number, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def digest_of(code, helper, file="cell-1"):
        (tmp_path / "helper.py").write_text(helper)
        namespace = {"__name__": "__main__", "torch": torch}
        exec(compile(code, file, "exec"), namespace)
        try:
            return digest(namespace["main"])
        finally:
            del sys.modules["helper"]

    assert digest_of(CODE, HELPER) == digest_of(f"\n\n{CODE}", HELPER, "cell-2")
    assert digest_of(CODE, HELPER) != digest_of(CODE.replace(number, "6"), HELPER.replace(number, "6"))


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("tsem", {}, "needs pairs"),
        ("lda", {"settings": {"delta": [1]}}, "it has: alpha"),
        ("lda", {"held_out": 0}, "held_out"),
        ("lda", {"held_out": 1e-9}, "too few"),
        ("lda", {"seeds": []}, "no trial"),
        ("lda", {"seeds": [0.5]}, "whole numbers"),
        ("lda", {"measures": {"topics": training_perplexity}}, "column"),
    ],
)
def test_a_bad_grid_is_refused_before_any_fit(corpus, fits, model, options, cause):
    with pytest.raises(InputError, match=cause):
        run_grid(corpus, model, 2, **options)
    assert not fits
