import pytest

from topicmood.preprocessing.english import English
from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import Lexicon

ENGLISH = English()


def judged(text, language=ENGLISH):
    return [(found.aspect, found.opinion, found.polarity) for found in language.opinions(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The battery life is really excellent.", [("battery life", "really excellent", 2)]),
        ("Great sound and terrible packaging", [("sound", "Great", 2), ("packaging", "terrible", -2)]),
        ("The food was good the waiter was rude", [("food", "good", 2), ("waiter", "rude", -2)]),
        ("I don’t like the new menu", [("menu", "don’t like", -2)]),
        ("The room wasn't very clean", [("room", "wasn't very clean", -2)]),
        ("The sleeves are too short", [("sleeves", "too short", -2)]),
        ("High price, high quality", [("price", "High", -2), ("quality", "high", 2)]),
        ("The view is lovely, but the bed is awful", [("view", "lovely", 1), ("bed", "awful", -2)]),
        ("It STOPPED WORKING", [("", "STOPPED WORKING", -2)]),
        ("Sooo goooood!!!", [("", "Sooo goooood", 2)]),
        ("The handle is very thin", [("handle", "very thin", 0)]),
        ("12345 ?!", []),
        ("it looks like a brick", []),
        ("ask them if the pool is clean", []),
    ],
)
def test_opinions(text, expected):
    assert judged(text) == expected


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("not bad at all", 1),
        ("no glitches or crashes", 1),
        ("couldn't be happier", 1),
        ("it prevents leaks", 1),
        ("it does not prevent leaks", -1),
        ("it doesnt seem to work", -1),
        ("it never connects", -1),
        ("no it is broken", -1),
        ("I wish the bass were better", -1),
        ("it works without a hub", 1),
        ("pretty bad", -1),
        ("not only sturdy", 1),
    ],
)
def test_grammar_decides_the_sign(text, sign):
    assert {(polarity > 0) - (polarity < 0) for *_, polarity in judged(text)} == {sign}


def test_head_keeps_negation_and_drops_degree():
    assert ENGLISH.opinions("It isn't very comfortable")[0].head == "not comfortable"


def test_subject_leaves_out_praise_and_adds_what_is_implied():
    assert ENGLISH.opinions("Amazing pillows")[0].subject == ("pillow",)
    assert ENGLISH.opinions("so overpriced")[0].subject == ("price",)
    assert "battery" in ENGLISH.opinions("As for the battery, it is awful")[0].subject


def test_related_subjects_share_a_theme():
    themes = [ENGLISH.opinions(text)[0].theme for text in ("great pasta", "so bland", "great gizmo", "great")]
    assert themes == ["food", "food", "", "general"]


def test_tokens_are_in_normal_spelling():
    assert [token[:2] for token in ENGLISH.tokens("The Batteries didn't arrive")] == [
        ("the", Tag.OTHER),
        ("battery", Tag.NOUN),
        ("not", Tag.NEGATION),
        ("arrive", Tag.VERB),
    ]


def test_numbers_and_hyphens_do_not_end_a_clause():
    text = "A well-made 2.5 inch case, cheap but ugly. Bye"
    assert [text[a:b] for a, b in ENGLISH.clauses(text)] == [
        "A well-made 2.5 inch case",
        "cheap",
        "but ugly",
        "Bye",
    ]
    assert [text[a:b] for a, b in ENGLISH.sentences(text)] == [text[:-5], "Bye"]


def test_a_users_entries_match_in_any_case_and_inflection():
    language = English(Lexicon(frozenset({"Rock-Solid"}), frozenset({"judder"})), dictionary=["lid hinge"])
    assert judged("The frame is rock solid. The lid hinge judders. Great.", language) == [
        ("frame", "rock solid", 2),
        ("lid hinge", "judders", -2),
    ]
