"""Cells of pros and cons, on their way into a corpus."""

import numpy as np
import pandas as pd
import pytest

from topicmood.preprocessing.loading import load_corpus


def polarities(language, **cells):
    frame = pd.DataFrame([cells])
    passages = load_corpus(frame, "opinions", language=language).passages
    return np.sign(passages["polarity"].astype(int)).tolist()


@pytest.mark.parametrize(
    ("language", "pros", "cons", "expected"),
    [
        ("english", "The screen", "battery life", [1, -1]),
        ("english", "None", "Better wifi", [-1]),
        ("english", "Great screen", "nothing", [1]),
        ("english", "", "The room was lovely but the bed was awful", [1, -1]),
        ("chinese", "", "没有，就是电池", [-1]),
        ("chinese", "屏幕", "电池续航，价格", [1, -1, -1]),
        ("chinese", "屏幕很好", "无", [1]),
        ("thai", "ราคา", "แบตเตอรี่", [1, -1]),
    ],
)
def test_a_cell_gives_its_side(language, pros, cons, expected):
    assert polarities(language, pros=pros, cons=cons) == expected


@pytest.mark.parametrize("cons", ["Nothing, the stay was great", "Everything was perfect"])
def test_a_reviewer_may_find_no_fault(cons):
    assert min(polarities("english", pros="Great view", cons=cons)) > 0


def test_the_body_is_read_as_ever():
    assert polarities("chinese", text="昨天到的，屏幕很好", cons="续航") == [1, -1]
