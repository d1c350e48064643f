import pytest

from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.tokenised import Tokenised
from topicmood.support.errors import InputError

LEXICON = Lexicon(frozenset({"Bon", "好", "अच्छा", "pas mal"}), frozenset({"cher", "mal"}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Le café est bon, le pain est cher.", [("Le café est bon", 2), ("le pain est cher", -2)]),
        ("vin pas bon", [("vin pas bon", -2)]),
        ("pas mal", [("pas mal", 2)]),
        ("质量 不 好 ， 快递 一般", [("质量 不 好", -2), ("快递 一般", 0)]),
        ("खाना अच्छा है।", [("खाना अच्छा है", 2)]),
        ("12 !", []),
    ],
)
def test_each_clause_is_judged_by_the_users_lexicon(text, expected):
    found = Tokenised(LEXICON).opinions(text)
    assert [(text[each.start : each.end], each.polarity) for each in found] == expected
    assert not any(each.aspect for each in found)


def test_only_opinions_need_a_lexicon():
    assert [token.word for token in Tokenised().tokens("Très  BON 3,5")] == ["très", "bon", "3,5"]
    with pytest.raises(InputError, match="lexicon"):
        Tokenised().opinions("très bon")


def test_subjects_leave_out_function_words():
    assert Tokenised(LEXICON).opinions("le café est très bon")[0].subject == ("café",)
