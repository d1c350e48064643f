"""keyATM: a word of a named topic comes from its keywords or from all words. The others have no keywords."""

import pyro
import torch

from topicmood import InputError
from topicmood.models import Bag, Row, Table, Words

KEYWORD, REGULAR = 0, 1


def priors(corpus: Words, topics: int, seeds: dict[str, list[str]]) -> tuple[torch.Tensor, torch.Tensor]:
    """Of the switch and of the words. A 0 forbids."""
    switch, words = torch.ones(topics, 2), torch.full((topics, 2, corpus.size("term")), 0.01)
    switch[len(seeds) :, KEYWORD] = 0
    for topic, (name, keywords) in enumerate(seeds.items()):
        words[topic, KEYWORD] = 0.1 * torch.tensor([term in keywords for term in corpus.labels("term")])
        if not words[topic, KEYWORD].any():
            raise InputError(f"No keyword of the topic {name} is in these reviews.")
    return switch, words


def model(corpus: Words, topics: int, seeds: dict[str, list[str]] | None = None, alpha: float = 0.1) -> None:
    switch_prior, word_prior = corpus.once(priors, topics, seeds or {})
    theta = pyro.sample("theta", Table(alpha, corpus.size("review"), topics, refit_every=40))
    pi = pyro.sample("pi", Table(switch_prior, topics, 2))
    phi = pyro.sample("phi", Table(word_prior, topics, 2, corpus.size("term")))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        switch = pyro.sample("switch", Row(pi, topic))
        pyro.sample("term", Bag(phi, topic, switch), obs=unit["term"])
