"""Reviews cut into units, as arrays."""

from topicmood.preprocessing.corpus.corpus import Bags, Corpus, Covariate, categories_of

__all__ = ["Bags", "Corpus", "Covariate", "categories_of"]
