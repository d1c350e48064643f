"""Our forward pass, against the transformers library."""

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from topicmood import InputError
from topicmood.preprocessing.encoder import int8
from topicmood.preprocessing.encoder.network import Network
from topicmood.preprocessing.encoder.source import DEFAULT, find_encoder

TEXTS = ["the soup was cold", "fine", "a lot of fun", "soup is the best", "物流太慢了", "อร่อยมาก"]


@torch.no_grad()
def means(model, tokens):
    return np.array([model(torch.tensor([each]))[0][0].mean(0).tolist() for each in tokens])


def by_transformers(folder, texts):
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return means(
        transformers.AutoModel.from_pretrained(folder), (tokenizer.encode(text).ids for text in texts)
    )


def cosines(ours, theirs):
    return (ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)


@pytest.mark.parametrize("task", [transformers.AutoModel, transformers.AutoModelForMaskedLM])
@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "xlm-roberta", "camembert"])
def test_floats_give_what_transformers_gives(generate, monkeypatch, kind, task):
    monkeypatch.setattr(int8, "is_fast_here", lambda: False)
    folder = generate(kind, task=task)
    ours = Network(find_encoder(folder), "cpu").encode(TEXTS).meaning
    np.testing.assert_allclose(ours, by_transformers(folder, TEXTS), atol=2e-5)


@pytest.mark.parametrize("brief", [0, 128])
def test_integers_stay_close_and_owe_nothing_to_the_batch(tiny, monkeypatch, brief):
    monkeypatch.setattr(int8, "_BRIEF", brief)
    monkeypatch.setattr(int8, "is_fast_here", lambda: True)
    network, theirs = Network(find_encoder(tiny), "cpu"), by_transformers(tiny, TEXTS)
    ours = network.encode(TEXTS).meaning
    assert 0 < np.abs(ours - theirs).max() < 0.1 * theirs.std()
    np.testing.assert_array_equal(ours, [network.encode([text]).meaning[0] for text in TEXTS])


def test_the_default_encoder_agrees_with_transformers():
    network, model = DEFAULT.network(), transformers.AutoModel.from_pretrained(DEFAULT.folder())
    ours = network.encode(TEXTS).meaning
    assert cosines(ours, means(model, map(network.tokens, TEXTS))).min() > 0.995
    # The tokens that are left out change little.
    whole = (network.tokenizer.encode(text).ids for text in TEXTS)
    assert cosines(ours, means(model, whole)).mean() > 0.95


@pytest.mark.cuda
def test_a_gpu_gives_what_transformers_gives(tiny):
    ours = Network(find_encoder(tiny), "cuda").encode(TEXTS).meaning
    np.testing.assert_allclose(ours, by_transformers(tiny, TEXTS), atol=1e-3)


@settings(max_examples=20)
@given(st.lists(st.text() | st.just("tea " * 500), max_size=4))
def test_any_text_gets_a_vector(tiny, texts):
    meaning, tone = find_encoder(tiny).network().encode(texts)
    assert meaning.shape == tone.shape == (len(texts), 32)
    assert np.isfinite(meaning).all()


@pytest.mark.parametrize(
    ("design", "cause"),
    [({"kind": "mpnet"}, "its type is mpnet"), ({"hidden_act": "relu"}, "hidden_act is relu")],
)
def test_another_design_is_refused(generate, design, cause):
    with pytest.raises(InputError, match=cause):
        find_encoder(generate(**design)).network()


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_file_that_is_cut_short_is_refused(generate, file):
    path = generate() / file
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="cannot be loaded"):
        find_encoder(path.parent).network()
