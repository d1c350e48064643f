"""Trees of labels, written as each parent's children."""

from collections.abc import Iterable, Mapping, Sequence

from topicmood.support.errors import InputError

Tree = Mapping[str, Sequence[str]]
#: The nodes from the root to a label.
Route = tuple[str, ...]
ROOT = "root"

#: The Thai paper's seven labels, and beside them the names that other data gives the same things.
PAPER_TREE: Tree = {
    "objective": ["neutral", "neu", "question", "q"],
    "subjective": ["positive", "negative"],
    "positive": ["happiness", "surprise", "joy", "pos"],
    "negative": ["anger", "disgust", "fear", "sadness", "neg"],
}


def routes_to(labels: Iterable[str], tree: Tree | None, levels: int | None) -> list[Route]:
    """Each label's route, in at most `levels` steps.

    With no tree the paper's is used, in any letter case, and a label that it lacks hangs from the root.
    """
    if levels is not None and levels < 1:
        raise InputError(f"A hierarchy has 1 level or more, not {levels}.")
    parents = _parents(PAPER_TREE if tree is None else tree)
    routes = []
    for label in labels:
        if tree is not None and label not in parents and label not in tree:
            raise InputError(
                f"The label {label!r} is not in the tree: add it, under {ROOT!r} if nowhere else."
            )
        node = label.lower() if tree is None else label
        # A label that is also a parent sits under itself, beside its children.
        above = [node] if node in parents.values() and node != ROOT else []
        while (node := parents.get(node, ROOT)) != ROOT:
            if node in above:
                raise InputError(f"The tree has a loop through {node!r}.")
            above.insert(0, node)
        routes.append((ROOT, *above[: None if levels is None else levels - 1], label))
    return routes


def _parents(tree: Tree) -> dict[str, str]:
    if not isinstance(tree, Mapping) or not all(isinstance(each, list | tuple) for each in tree.values()):
        raise InputError('A tree lists the children of each parent, as in {"bad": ["late", "broken"]}.')
    parents: dict[str, str] = {}
    for parent, children in tree.items():
        for child in map(str, children):
            if parents.setdefault(child, parent) != parent:
                raise InputError(f"The tree puts {child!r} under both {parents[child]!r} and {parent!r}.")
    return parents
