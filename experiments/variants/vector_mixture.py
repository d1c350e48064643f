"""A mixture over vectors: each opinion's vector is normal about the centre of its topic."""

import pyro
from pyro.distributions import Normal

from topicmood.models import Opinions, Row, Table, Vector


def model(corpus: Opinions, topics: int, spread: float = 0.1) -> None:
    """The encoder's vectors have length 1, so an entry of theirs is about 0.1."""
    theta = pyro.sample("theta", Table(1.0, topics))
    centres = pyro.sample("centres", Normal(0.0, spread).expand([topics, corpus.size("vector")]).to_event())

    with corpus.plate() as unit:
        topic = pyro.sample("topic", Row(theta))
        pyro.sample("vector", Vector(centres, topic, spread=spread), obs=unit["vector"])
