"""One decision of a hierarchy: by the best of the Thai paper's classifiers, or with the encoder."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.metrics import accuracy_score, f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier

from topicmood.classifiers.base import class_margins, fit_sharpness, stratified_folds
from topicmood.classifiers.counts import Counts
from topicmood.classifiers.feature_sets import join_sets
from topicmood.classifiers.linear import JointSVM
from topicmood.classifiers.svm import SHARD, KernelSVM

_ENOUGH_HELD_OUT = 1000
_DEEPEST = 100
# At a fork that decides something other than polarity, the verdicts easily mislead.
_WEIGHT_OF_VERDICTS = 0.2


class PolynomialSVM:
    """The kernel (⟨x, y⟩ + 1)² on rows of unit length."""

    def __init__(self, points: sparse.csr_matrix, codes: np.ndarray, seed: int) -> None:
        self.svm = KernelSVM("poly", random_state=seed).fit(normalize(points), codes)

    def margins(self, points: sparse.csr_matrix) -> np.ndarray:
        return self.svm.margins(normalize(points))


class Bayes:
    def __init__(self, points: sparse.csr_matrix, codes: np.ndarray, seed: int) -> None:
        self.bayes = MultinomialNB().fit(points, codes)

    def margins(self, points: sparse.csr_matrix) -> np.ndarray:
        return self.bayes.predict_log_proba(points)


class EntropyTree:
    """scikit-learn's tree, kept as arrays: its own class would follow a saved file's indices unchecked."""

    def __init__(self, points: sparse.csr_matrix, codes: np.ndarray, seed: int) -> None:
        learner = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=2, max_depth=_DEEPEST, random_state=seed
        )
        tree = learner.fit(points, codes).tree_
        self.left, self.right = tree.children_left.copy(), tree.children_right.copy()
        self.feature, self.threshold = tree.feature.copy(), tree.threshold.copy()
        self.counts = tree.value[:, 0] * tree.n_node_samples[:, None]

    def margins(self, points: sparse.csr_matrix) -> np.ndarray:
        values = sparse.csr_array(points, dtype=np.float32)
        nodes = np.zeros(points.shape[0], int)
        for _ in range(_DEEPEST):
            rows = np.flatnonzero(self.left[nodes] >= 0)
            if not len(rows):
                break
            at = nodes[rows]
            is_low = values[rows, self.feature[at]] <= self.threshold[at]
            nodes[rows] = np.where(is_low, self.left[at], self.right[at])
        return np.log(self.counts[nodes] + 1)


CLASSIFIERS: dict[str, type[PolynomialSVM | Bayes | EntropyTree]] = {
    "svm": PolynomialSVM,
    "bayes": Bayes,
    "tree": EntropyTree,
}


class Branch:
    """Of the given feature sets and classifiers, the pair with the best held-out accuracy + macro-F1.

    Args:
        blocks: Each feature set's matrix.
        answers: The child that each row belongs under.
    """

    def __init__(
        self,
        blocks: Mapping[str, sparse.csr_matrix],
        answers: np.ndarray,
        features: Sequence[str],
        classifiers: Sequence[str],
        seed: int,
    ) -> None:
        self.children, codes = np.unique(answers, return_inverse=True)
        folds = stratified_folds(codes, np.random.RandomState(seed), SHARD, _ENOUGH_HELD_OUT)
        self.features, self.classifier, self.sharpness = features[0], classifiers[0], 1.0
        best = -1.0
        for names, classifier in product(features, classifiers) if folds else ():
            points, learn = join_sets(blocks, names), CLASSIFIERS[classifier]
            margins = np.vstack([learn(points[a], codes[a], seed).margins(points[b]) for a, b in folds])
            truth, guess = np.concatenate([codes[held] for _, held in folds]), margins.argmax(axis=1)
            score = accuracy_score(truth, guess) + f1_score(truth, guess, average="macro")
            if score > best:
                best, self.features, self.classifier = score, names, classifier
                self.sharpness = fit_sharpness(margins, truth)
        self.model = CLASSIFIERS[self.classifier](join_sets(blocks, self.features), codes, seed)

    def probabilities(self, blocks: Mapping[str, sparse.csr_matrix]) -> np.ndarray:
        return softmax(self.sharpness * self.model.margins(join_sets(blocks, self.features)), axis=1)


class EncoderBranch:
    """A linear SVM on n-grams and the encoder's vectors. A child's probability is the sum of its labels'.

    One plane cannot part "objective" from both joy and anger as well as a plane for each label can.

    Attributes:
        members: Label × child, whether the label is under that child.
        priors: For each child, a factor on its probability.
    """

    features, classifier = "n-grams+vectors", "linear"

    def __init__(self, counts: Counts, labels: np.ndarray, answers: np.ndarray, seed: int) -> None:
        _, firsts, codes = np.unique(labels, return_index=True, return_inverse=True)
        self.children = np.unique(answers)
        self.members = answers[firsts, None] == self.children
        decides_polarity = set(self.children) == {"positive", "negative"}
        learn = JointSVM if decides_polarity else partial(JointSVM, on_verdicts=_WEIGHT_OF_VERDICTS)
        self.model, self.sharpness, self.priors = learn(counts, codes), 1.0, np.ones(len(self.children))
        if folds := stratified_folds(codes, np.random.RandomState(seed), SHARD, _ENOUGH_HELD_OUT):
            margins = np.vstack([learn(counts[a], codes[a]).margins(counts[b]) for a, b in folds])
            truth = np.concatenate([codes[held] for _, held in folds])
            self.sharpness = fit_sharpness(class_margins(margins), truth)

    def probabilities(self, counts: Counts) -> np.ndarray:
        of_labels = softmax(self.sharpness * class_margins(self.model.margins(counts)), axis=1)
        return normalize(of_labels @ self.members * self.priors, "l1")
