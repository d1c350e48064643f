"""ProdLDA: a review's words come from a product of its topics, and a network infers its mix."""

import pyro
import torch
from pyro.distributions import Normal

from topicmood.models import Row, Words


def model(corpus: Words, topics: int) -> None:
    reviews, terms = corpus.size("review"), corpus.size("term")
    theta = pyro.sample("logits", Normal(0.0, 1.5).expand([reviews, topics]).to_event()).softmax(-1)
    lifts = pyro.sample("lifts", Normal(0.0, 2.0).expand([topics, terms]).to_event())
    usual = (corpus.frequencies("term") + 0.5).log()
    pyro.factor("words", (corpus.counts("term") * (usual + theta @ lifts).log_softmax(-1)).sum())

    # A product gives no word a topic. For the results, each takes the one that lifts it most, softly;
    # summed over the topics this is 1, so it leaves the fit alone.
    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        term = unit["term"][:, 0]
        total = (theta[unit["review"]] * lifts.T[term].exp()).sum(-1)
        pyro.factor("credit", lifts[topic, term] - total.log())


def guide(corpus: Words, topics: int, width: int = 64) -> None:
    """Only for the logits: the lifts get the automatic guide."""
    first = pyro.param("first", lambda: 0.1 * torch.randn(corpus.size("term"), width))
    second = pyro.param("second", lambda: 0.1 * torch.randn(width, 2 * topics))
    mean, spread = ((corpus.counts("term") @ first).tanh() @ second).chunk(2, -1)
    pyro.sample("logits", Normal(mean, spread.sigmoid()).to_event())


model.guide = guide
