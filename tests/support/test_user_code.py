import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from topicmood.support.user_code import digest

SCRIPT = """
import pandas as pd, torch
from topicmood.support.user_code import digest
RULES = set()
def rule(word): return word in {"a", "b", "c"} and RULES
RULES |= {rule, lambda: 1, "d", "e"}
print(digest([rule, torch.ones(2), pd.DataFrame({"text": ["x", "y"], "kind": pd.Categorical(["p", "q"])})]))
"""


def test_a_digest_is_the_same_in_every_process():
    first, second = (
        subprocess.check_output([sys.executable, "-c", SCRIPT], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second


def test_equal_strings_need_not_be_one_object():
    assert digest(["ab", "ab"]) == digest(["ab", "".join("ab")])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        ("a", b"text a"),
        ({1, 2}, {1, 3}),
        (np.zeros(4), np.zeros((2, 2))),
        (pd.Series(["x", "y"]), pd.Series(["x", "z"])),
    ],
)
def test_unequal_values_differ(one, other):
    assert digest(one) != digest(other)
