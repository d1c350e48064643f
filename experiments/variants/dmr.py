"""Dirichlet-multinomial regression: a numeric column sets the prior of each review's topics."""

import pyro
from pyro.distributions import Normal

from topicmood.models import Bag, Row, Table, Words


def model(corpus: Words, topics: int, column: str = "rating", beta: float = 0.01) -> None:
    values = corpus.numbers(column)
    # The fit keeps what is deterministic, so new reviews are measured on the same scale.
    centre, spread = pyro.deterministic("centre", values.mean()), pyro.deterministic("spread", values.std())
    scores = (values - centre) / spread

    usual = pyro.sample("usual", Normal(-2.0, 1.0).expand([topics]).to_event())
    effect = pyro.sample("effect", Normal(0.0, 0.5).expand([topics]).to_event())
    alpha = (usual + scores[:, None] * effect).exp()
    theta = pyro.sample("theta", Table(alpha, corpus.size("review"), topics))
    phi = pyro.sample("phi", Table(beta, topics, corpus.size("term")))

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
