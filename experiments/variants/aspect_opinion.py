"""Two levels: a sentence has a topic, and each of its words is an aspect, an opinion or background."""

import pyro
import torch

from topicmood.models import Bag, Row, Sentences, Table


def model(corpus: Sentences, topics: int, alpha: float = 0.3, beta: float = 0.05) -> None:
    terms = corpus.size("term")
    # Opinions are the lexicon's words, and aspects the others.
    judges = corpus.lexicon("term", agrees=1.0, disagrees=1.0, absent=0.0)[0]

    theta = pyro.sample("theta", Table(alpha, corpus.size("review"), topics))
    kinds = pyro.sample("kinds", Table(10.0, topics, 3))
    aspect = pyro.sample("aspect", Table(beta * (1 - judges), topics, terms))
    opinion = pyro.sample("opinion", Table(beta * judges, topics, terms))
    background = pyro.sample("background", Table(beta, terms))
    words = torch.stack([aspect, opinion, background.expand(topics, terms)], 1)

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("term", Bag(words, topic, switch=kinds), obs=unit["term"])
