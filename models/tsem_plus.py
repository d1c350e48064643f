"""TSEM+, the default model: TSEM's periods, with a reader's evidence and one mood a review."""

import pyro
import torch
from pyro.distributions import Normal

from topicmood.models.distributions import Bag, Row, Table, Vector
from topicmood.models.head_start import head_start
from topicmood.models.subjects import Seeds, outline
from topicmood.models.views import Opinions

# How often a positive opinion gets each polarity, from +2 to -2, and each rating, from 1 to 5 and unknown.
# A negative opinion gets the mirror image.
POLARITY_IF_POSITIVE = (0.67, 0.15, 0.11, 0.045, 0.025)
RATING_IF_POSITIVE = (0.10, 0.12, 0.16, 0.20, 0.25, 0.17)
# With more, the head start holds the topics so firmly that a few sweeps settle them.
_MANY_OPINIONS = 20_000


def tsem_plus(
    corpus: Opinions,
    topics: int,
    alpha: float = 0.3,
    gamma: float | None = None,
    eta: float = 1.0,
    rent: float = 0.01,
    lead: float = 1.0,
    seeds: Seeds | None = None,
    use_ratings: bool = False,
    spread: float = 0.16,
) -> None:
    """An opinion takes its sentiment from its review, and its topic from its period and sentiment."""
    start = corpus.once(head_start, topics, rent, lead, seeds or {})
    encoded = "vector" in corpus.corpus.vectors
    # The reader's evidence has already counted an opinion's neighbours, so its review says less.
    gamma = (0.8 if encoded else 0.4) if gamma is None else gamma
    # Themes hold vectors to a subject. The evidence has counted the words of `mood` too.
    themes, moods = (corpus.size("theme"), 0) if encoded else (0, corpus.size("mood"))

    pi = pyro.sample("pi", Table(gamma, corpus.size("review"), 2))
    theta = pyro.sample("theta", Table(alpha + start.topics, corpus.size("period"), 2, topics))
    phi = pyro.sample("phi", Table(start.terms, topics, corpus.size("term")))
    if encoded:
        mu = pyro.sample("mu", Normal(start.centres, spread * start.doubt).to_event())
    else:
        # These priors weigh as much as the corpus, or a label could drift from meaning "positive".
        trust = torch.tensor(POLARITY_IF_POSITIVE) * len(corpus)
        cues = pyro.sample("cues", Table(torch.stack([trust, trust.flip(0)]), 2, 5))
    if themes:
        chi = pyro.sample("chi", Table(start.themes, topics, themes))
    if moods:
        psi = pyro.sample("psi", Table(eta, 2, moods))
    if use_ratings:
        trust = torch.tensor(RATING_IF_POSITIVE) * 10 * len(corpus)
        stars = pyro.sample("stars", Table(torch.stack([trust, trust[[4, 3, 2, 1, 0, 5]]]), 2, 6))

    with corpus.plate() as unit:
        sentiment = pyro.sample("sentiment", Row(pi, unit["review"]))
        topic = pyro.sample("topic", Row(theta, unit["period"], sentiment))
        pyro.sample("term", Bag(phi, topic), obs=unit["term"])
        if encoded:
            pyro.sample("vector", Vector(mu, topic, spread=spread), obs=unit["vector"])
            # About the unit vectors, its log density is the reader's own log probability, plus a constant.
            pyro.sample("evidence", Vector(torch.eye(2), sentiment, spread=1.0), obs=unit["evidence"])
        else:
            pyro.sample("polarity", Row(cues, sentiment), obs=unit["polarity"])
        if themes:
            pyro.sample("theme", Bag(chi, topic), obs=unit["theme"])
        if moods:
            pyro.sample("mood", Bag(psi, sentiment), obs=unit["mood"])
        if use_ratings:
            pyro.sample("rating", Row(stars, sentiment), obs=unit["rating"])


def _engine_settings(corpus: Opinions) -> dict[str, dict[str, int]]:
    """Sweeps with vectors take three times as long, and chains that start from clusters settle sooner."""
    length = {"warmup": 30, "draws": 70} if len(corpus) > _MANY_OPINIONS else {"min_warmup": 100}
    return {"gibbs": {"thin": 1, **length}} if corpus.corpus.vectors else {}


tsem_plus.engine_settings = _engine_settings  # type: ignore[attr-defined]
tsem_plus.outline = outline  # type: ignore[attr-defined]
