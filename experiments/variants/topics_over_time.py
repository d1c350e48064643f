"""Topics over Time: each word also emits its review's date, from its topic's Beta over the whole span."""

import pyro
from pyro import poutine
from pyro.distributions import Beta, LogNormal

from topicmood.models import Bag, Row, Table, Words


def model(corpus: Words, topics: int, alpha: float = 0.1, beta: float = 0.01, weight: float = 0.1) -> None:
    """The same date counts once for each word, and at a `weight` of 1 it drowns the words."""
    years = corpus.numbers("time", missing=0.0)
    dated = years > 0
    first = pyro.deterministic("first", years.where(dated, years.max()).min())
    last = pyro.deterministic("last", years.max())
    times = ((years - first) / (last - first).clamp(min=1e-3)).clamp(0.001, 0.999)

    theta = pyro.sample("theta", Table(alpha, corpus.size("review"), topics))
    phi = pyro.sample("phi", Table(beta, topics, corpus.size("term")))
    late = pyro.sample("late", LogNormal(0.5, 0.75).expand([topics]).to_event())
    early = pyro.sample("early", LogNormal(0.5, 0.75).expand([topics]).to_event())

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta, unit["review"]))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
        with poutine.mask(mask=dated[unit["review"]]), poutine.scale(scale=weight):
            pyro.sample("time", Beta(late[topic], early[topic]), obs=times[unit["review"]])
