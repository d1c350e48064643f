"""The Thai paper's method: a classifier at each fork of a tree of labels."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from topicmood.classifiers.base import Seed, TextEstimator, Texts, as_texts, encode_labels
from topicmood.classifiers.branch import CLASSIFIERS, Branch
from topicmood.classifiers.feature_sets import FEATURE_SETS, SETS, FeatureSets, split_sets
from topicmood.classifiers.label_tree import Tree, routes_to
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.support.errors import InputError

Choice = str | Mapping[str, str] | None


class HierarchicalClassifier(ClassifierMixin, TextEstimator):
    """Decides objective or subjective, then positive or negative, then the emotion; or follows any tree.

    Args:
        tree: Each parent's children, as in {"bad": ["late", "broken"]}. The paper's tree if None.
        levels: 1 for the paper's flat approach, 2 for its two levels, None for the whole tree.
        features: A combination of feature sets such as "TBW+TL", or one for each fork by name ("root" is the
            first). Where none is given, the best of the paper's six on held-out training rows.
        classifier: "svm", "bayes" or "tree", given or chosen in the same way.
    """

    def __init__(
        self,
        tree: Tree | None = None,
        levels: int | None = None,
        features: Choice = None,
        classifier: Choice = None,
        language: str | None = None,
        lexicon: Lexicon | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.tree = tree
        self.levels = levels
        self.features = features
        self.classifier = classifier
        self.language = language
        self.lexicon = lexicon
        self.random_state = random_state

    def fit(self, X: Texts, y: ArrayLike) -> Self:
        texts = as_texts(X)
        self.classes_, codes = encode_labels(texts, y)
        self.routes_ = routes_to(map(str, self.classes_), self.tree, self.levels)
        candidates = self._candidates()
        needed = {
            name for features, _ in candidates.values() for each in features for name in split_sets(each)
        }
        self.features_ = FeatureSets("+".join(sorted(needed, key=SETS.index)), self.language, self.lexicon)
        blocks = self.features_.fit(texts).blocks(texts)
        self.language_, self.other_languages_ = self.features_.language_, self.features_.other_languages_
        seed = check_random_state(self.random_state).randint(2**31)
        self.branches_ = {}
        for fork, (features, classifiers) in candidates.items():
            steps = self._steps(fork)
            rows = np.flatnonzero(np.isin(codes, list(steps)))
            below = {name: block[rows] for name, block in blocks.items()}
            answers = np.array([steps[code] for code in codes[rows]])
            self.branches_[fork] = Branch(below, answers, features, classifiers, seed)
        return self

    def predict(self, X: Texts) -> np.ndarray:
        """The label reached by taking the likeliest child at each fork."""
        reached = self.walk(X)[0]
        return self.classes_[reached]

    def predict_proba(self, X: Texts) -> np.ndarray:
        """The product of the probabilities along each label's path."""
        return self.walk(X)[1]

    def predict_path(self, X: Texts) -> list[tuple[str, ...]]:
        """The nodes passed on the way to each predicted label, with the label last."""
        return [self.path_to(label) for label in self.predict(X)]

    def path_to(self, label: object) -> tuple[str, ...]:
        route = self.routes_[list(self.classes_).index(label)]
        return tuple(node for node, _ in groupby(route[1:]))

    def predict_forks(self, X: Texts) -> dict[str, pd.DataFrame]:
        """For each fork, the probability of each child, supposing that the text gets there."""
        check_is_fitted(self)
        blocks = self.features_.blocks(X)
        return {
            fork: pd.DataFrame(branch.probabilities(blocks), columns=branch.children)
            for fork, branch in self.branches_.items()
        }

    def walk(self, X: Texts) -> tuple[np.ndarray, np.ndarray]:
        """In one pass: where in `classes_` each predicted label is, and `predict_proba`."""
        forks = self.predict_forks(X)
        shape = (len(next(iter(forks.values()))), len(self.classes_))
        reached, probabilities = np.ones(shape, bool), np.ones(shape)
        for fork, children in forks.items():
            taken = children.idxmax(axis=1).to_numpy()
            for code, child in self._steps(fork).items():
                reached[:, code] &= taken == child
                probabilities[:, code] *= children[child].to_numpy()
        return reached.argmax(axis=1), probabilities

    def choices(self) -> pd.DataFrame:
        """The feature sets and the classifier in use at each fork."""
        check_is_fitted(self)
        rows = [(fork, branch.features, branch.classifier) for fork, branch in self.branches_.items()]
        return pd.DataFrame(rows, columns=["fork", "features", "classifier"]).set_index("fork")

    def _steps(self, node: str) -> dict[int, str]:
        """For each class below `node`, the child that leads to it."""
        routes = self.routes_
        return {code: route[route.index(node) + 1] for code, route in enumerate(routes) if node in route[:-1]}

    def _candidates(self) -> dict[str, tuple[Sequence[str], Sequence[str]]]:
        """The feature sets and classifiers to try at each node where the training labels part ways."""
        nodes = dict.fromkeys(node for route in self.routes_ for node in route[:-1])
        for choice in (self.features, self.classifier):
            if isinstance(choice, Mapping) and (unknown := choice.keys() - nodes.keys()):
                raise InputError(f"No label is below {min(unknown)!r}: choose among {', '.join(nodes)}.")
        candidates: dict[str, tuple[Sequence[str], Sequence[str]]] = {}
        for fork in (node for node in nodes if len(set(self._steps(node).values())) > 1):
            classifiers = _given(self.classifier, fork) or list(CLASSIFIERS)
            if classifiers[0] not in CLASSIFIERS:
                raise InputError(f"Unknown classifier {classifiers[0]!r}: give {', '.join(CLASSIFIERS)}.")
            candidates[fork] = (_given(self.features, fork) or FEATURE_SETS, classifiers)
        return candidates


def _given(choice: Choice, fork: str) -> list[str]:
    given = choice.get(fork) if isinstance(choice, Mapping) else choice
    return [] if given is None else [given]
