"""The Thai paper's method: a classifier at each fork of a tree of labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.kernel_approximation import Nystroem
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from topicmood.classifiers.base import Seed, Texts, as_texts, encode_labels
from topicmood.classifiers.branch import CLASSIFIERS, Branch, EncoderBranch
from topicmood.classifiers.counts import CountingEstimator, Counts
from topicmood.classifiers.feature_sets import FEATURE_SETS, SETS, FeatureSets, split_sets
from topicmood.classifiers.label_tree import Tree, routes_to
from topicmood.classifiers.vectors import VERDICTS
from topicmood.preprocessing.encoder.source import EncoderName
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.support.errors import InputError

_LANDMARKS, _WEIGHT_OF_KERNEL = 500, 1.7

Choice = str | Mapping[str, str] | None
#: By fork, the feature sets and the classifiers to try.
Candidates = dict[str, tuple[Sequence[str], Sequence[str]]]


class HierarchicalClassifier(ClassifierMixin, CountingEstimator):
    """Decides objective or subjective, then positive or negative, then the emotion; or follows any tree.

    Args:
        tree: Each parent's children, as in {"bad": ["late", "broken"]}. The paper's tree if None.
        levels: 1 for the paper's flat approach, 2 for its two levels, None for the whole tree.
        features: A combination of feature sets such as "TBW+TL", or one for each fork by name ("root" is the
            first). Where none is given, the best of the paper's six on held-out training rows.
        classifier: "svm", "bayes" or "tree", given or chosen in the same way.
        encoder: The sentence encoder for the forks that are given neither of those: its name on the hub, a
            folder, or "none" for the paper's method alone.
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
        encoder: EncoderName = "default",
    ) -> None:
        self.tree = tree
        self.levels = levels
        self.features = features
        self.classifier = classifier
        self.language = language
        self.lexicon = lexicon
        self.random_state = random_state
        self.encoder = encoder

    def fit(self, X: Texts, y: ArrayLike) -> Self:
        texts = as_texts(X)
        self.classes_, codes = encode_labels(texts, y)
        self.routes_ = routes_to(map(str, self.classes_), self.tree, self.levels)
        candidates = self._candidates()
        free = [
            fork for fork in candidates if not _given(self.features, fork) + _given(self.classifier, fork)
        ]
        encoder = self._encoder_at_hand() if free else None
        by_paper = {fork: each for fork, each in candidates.items() if not (encoder and fork in free)}
        self._fit_language(texts)
        self.features_, self.vectors_ = self._feature_sets(by_paper), None
        blocks = self.features_.fit(texts).blocks(texts) if self.features_ else {}
        seed = check_random_state(self.random_state).randint(2**31)
        if encoder:
            counts = self._fit_counts(texts, encoder)
            self.kernel_ = Nystroem(gamma=1, n_components=min(_LANDMARKS, len(texts)), random_state=seed)
            self.kernel_.fit(counts.vectors[:, : -len(VERDICTS)])
            counts = self._through_kernel(counts)
        self.branches_: dict[str, Branch | EncoderBranch] = {}
        for fork in candidates:
            steps = self._steps(fork)
            rows = np.flatnonzero(np.isin(codes, list(steps)))
            answers = np.array([steps[code] for code in codes[rows]])
            if fork in by_paper:
                below = {name: block[rows] for name, block in blocks.items()}
                self.branches_[fork] = Branch(below, answers, *by_paper[fork], seed)
            else:
                self.branches_[fork] = EncoderBranch(counts[rows], codes[rows], answers, seed)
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
        inputs: dict[type, Any] = {
            Branch: self.features_ and self.features_.blocks(X),
            EncoderBranch: self.vectors_ and self._through_kernel(self._counts(as_texts(X))),
        }
        return {
            fork: pd.DataFrame(branch.probabilities(inputs[type(branch)]), columns=branch.children)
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

    def _through_kernel(self, counts: Counts) -> Counts:
        """An RBF kernel on the vectors lets a label be several unlike things, as disgust is."""
        vectors, verdicts = np.hsplit(counts.vectors, [-len(VERDICTS)])
        return replace(
            counts, vectors=np.hstack([_WEIGHT_OF_KERNEL * self.kernel_.transform(vectors), verdicts])
        )

    def _steps(self, node: str) -> dict[int, str]:
        """For each class below `node`, the child that leads to it."""
        routes = self.routes_
        return {code: route[route.index(node) + 1] for code, route in enumerate(routes) if node in route[:-1]}

    def _feature_sets(self, candidates: Candidates) -> FeatureSets | None:
        needed = {name for sets, _ in candidates.values() for each in sets for name in split_sets(each)}
        names = "+".join(sorted(needed, key=SETS.index))
        return FeatureSets(names, self.language, self.lexicon) if names else None

    def _candidates(self) -> Candidates:
        """The feature sets and classifiers to try at each node where the training labels part ways."""
        nodes = dict.fromkeys(node for route in self.routes_ for node in route[:-1])
        for choice in (self.features, self.classifier):
            if isinstance(choice, Mapping) and (unknown := choice.keys() - nodes.keys()):
                raise InputError(f"No label is below {min(unknown)!r}: choose among {', '.join(nodes)}.")
        candidates: Candidates = {}
        for fork in (node for node in nodes if len(set(self._steps(node).values())) > 1):
            classifiers = _given(self.classifier, fork) or list(CLASSIFIERS)
            if classifiers[0] not in CLASSIFIERS:
                raise InputError(f"Unknown classifier {classifiers[0]!r}: give {', '.join(CLASSIFIERS)}.")
            candidates[fork] = (_given(self.features, fork) or FEATURE_SETS, classifiers)
        return candidates


def _given(choice: Choice, fork: str) -> list[str]:
    given = choice.get(fork) if isinstance(choice, Mapping) else choice
    return [] if given is None else [given]
