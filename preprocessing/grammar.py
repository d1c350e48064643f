"""The word classes that opinion extraction needs from a language."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from topicmood.preprocessing.language import Tag
from topicmood.preprocessing.lexicon import Lexicon, bundled_words
from topicmood.preprocessing.opinions.roles import CLASS_ROLES

Words = frozenset[str]
_NONE: Words = frozenset()
_TAGS_OF_ROLES = (
    dict.fromkeys("GU", Tag.NEGATION) | dict.fromkeys("DX", Tag.ADVERB) | dict.fromkeys("CTl", Tag.OTHER)
)

#: Part of every bundled lexicon. Faces that are used both ways, such as 😭 and 😂, are left out.
EMOJI_LEXICON = Lexicon(
    frozenset("😍🥰😘😊☺😀😃😄😁😋🤤🤩😻👍👌👏💯❤♥💕💖💗💓💞💙💚💛💜🧡🎉✨🌹✌"),
    frozenset("😡😠🤬😤😒🙄😑😞😔😟😕🙁☹😢😥😓😰😖😣😩😫🤢🤮👎💔💩"),
)
EMOJI = EMOJI_LEXICON.positive | EMOJI_LEXICON.negative


@dataclass(frozen=True)
class Grammar:
    """A language's closed classes of words, in normal spelling. Any class may be empty.

    Attributes:
        good: The plainest word of praise. Rules that judge without a lexicon word take their sign from it.
        negation: Written before a denied word in an opinion's head and mood terms.
        general: The theme of praise and blame that have no subject.
        question_mark: After a clause, makes a question of it.
        excess_side: Where a word of `excess` stands: -1 before its adjective, 1 after it.
        denied_words: How many words with content a negation reaches over, looking for a judging word.
        denied_acts: Whether a denied verb complains even in a statement that has a judging word.
        implied: The subject that a word implies: price for cheap.
        themes: The broad subject of a subject term: food for pasta.
        tags: The part of speech of every word that is listed.
    """

    good: str = ""
    negation: str = "not"
    general: str = "general"
    question_mark: str = "?"
    excess_side: int = -1
    denied_words: int = 1
    denied_acts: bool = True
    implied: Mapping[str, str] = field(default_factory=dict)
    themes: Mapping[str, str] = field(default_factory=dict)
    tags: Mapping[str, Tag] = field(default_factory=dict)

    # Negation
    #: Reverse the judging word that follows; with none, they make a complaint.
    negations: Words = _NONE
    short_negations: Words = _NONE  # The negations that reach only the next word: 不.
    absences: Words = _NONE  # The negations that make no complaint on their own: works without a hub.
    harmless: Words = _NONE  # Verbs whose negation is no complaint: do not know.
    unable: Words = _NONE  # After a verb, say that it cannot be done: 打不开.
    removers: Words = _NONE  # Turn blame that follows into praise: prevents leaks.
    #: A negation reaches any distance to these: does not hold a charge well.
    always_denied: Words = _NONE
    verdicts: Words = _NONE  # Sum a review up, so no negation reaches them over a noun.
    unmatched: Words = _NONE  # Make a superlative of a negation: never seen such a mess.
    stubborn: Words = _NONE  # Blame that a negation does not lift: no refund.
    subjects: Words = _NONE  # Start a new statement, and so end a negation: I, 就.
    alternatives: Words = _NONE  # Carry a negation on to the next word: no lag or noise.
    #: Praise, beside a denied verb of `patronage`: I regret not buying it sooner.
    regrets: Words = _NONE
    patronage: Words = _NONE  # What a customer does: buy, go.
    sooner: Words = _NONE  # Make praise of a wish for `patronage`: I wish I had bought it sooner.
    #: Name a fault of any kind. They take the side of blame just before them, and a negation reaches any
    #: distance to them: no overheating issues.
    faults: Words = _NONE
    speakers: Words = _NONE  # What they deny of themselves is no complaint: I have not set it up.
    inabilities: Words = _NONE  # The negations that complain even so: I cannot set it up.
    receipts: Words = _NONE  # The verbs that do, with those of `patronage`: I never received it.

    # Degree and amount
    degree: Words = _NONE  # Strengthen or soften, and belong to the opinion's words.
    degree_after: Words = _NONE  # The same, after the judging word: warm enough.
    #: Make a complaint of the adjective beside them. One that is also of `degree` leaves praise alone.
    excess: Words = _NONE
    sufficiency: Words = _NONE  # With a negation, make a complaint of any adjective: not warm enough.
    much: Words = _NONE  # Adjectives of amount: high.
    little: Words = _NONE  # Their opposites: low.
    wanted: Words = _NONE  # Nouns of which more is better: quality.
    unwanted: Words = _NONE  # Nouns of which more is worse: price.
    either: Words = _NONE  # Nouns of which more may be either, and amounts that do not lean: size, long.

    # What starts a new statement
    conjunctions: Words = _NONE  # May stand between two opinions or two aspects.
    contrasts: Words = _NONE  # Outweigh what went before.
    laments: Words = _NONE  # The contrasts that complain even with no judgement after them: unfortunately.
    subordinators: Words = _NONE  # Weigh nothing: because.
    reservations: Words = _NONE  # Bring in the one thing that is wrong: 就是大.

    # What is not asserted
    wishes: Words = _NONE  # Ask for what is lacking, so they complain whatever follows.
    #: Complain before a word of `remedies` or `comparatives`: please fix it; I hope it gets better.
    requests: Words = _NONE
    remedies: Words = _NONE  # What is asked for: fix, improve.
    comparatives: Words = _NONE  # Say that more is wanted: better, more.
    conditions: Words = _NONE  # What follows is only supposed.
    doubts: Words = _NONE  # What follows is not known.
    questions: Words = _NONE  # Make a question of their statement.
    protests: Words = _NONE  # Make a complaint of any question: is this really new?

    # What judges, and what is judged
    leaning: Words = _NONE  # Lexicon words that often carry no judgement.
    guarded: Words = _NONE  # Lexicon words with another common sense, told by their place: for work.
    before_verbs: Words = _NONE  # Judging words that form one with a verb after them: 好清洗.
    transitive: Words = _NONE  # Judging words whose object is no aspect: 适合新手.
    people: Words = _NONE  # Who uses the product: never an aspect, but a hint at the topic.
    placeholders: Words = _NONE  # Stand where an aspect would, and name none: 东西.
    prone: Words = _NONE  # Say that what follows happens readily: 容易断.
    #: Signs of a complaint in a clause with no judging word: keeps turning off.
    grievances: Words = _NONE
    findings: Words = _NONE  # Before a word of `intruders`, make a complaint: found a hair.
    intruders: Words = _NONE
    waits: Words = _NONE  # Before a word of `long_times`, make a complaint: waited an hour.
    long_times: Words = _NONE
    lateness: Words = _NONE  # After an amount of time, say that it was too long: 五天才到.
    rivals: Words = _NONE  # Name what else one could have bought: another brand.
    comparisons: Words = _NONE  # Bring in what it is compared with: than.
    anaphors: Words = _NONE  # Stand for what was spoken of: it.

    # Small words
    links: Words = _NONE  # Verbs between an aspect and its judgement: is, seems.
    fillers: Words = _NONE  # Stand inside an opinion and change nothing: also.
    determiners: Words = _NONE  # the, this.
    prepositions: Words = _NONE  # in, for.
    attributives: Words = _NONE  # of, 的.
    particles: Words = _NONE  # End a statement: 了, ครับ.
    stop_words: Words = _NONE  # Open-class words that name no subject.

    @cached_property
    def roles(self) -> dict[str, str]:
        """The role of each word whose class gives it one."""
        return {word: role for name, role in CLASS_ROLES.items() for word in getattr(self, name)}

    @cached_property
    def verbs(self) -> Words:
        return frozenset(word for word, tag in self.tags.items() if tag == Tag.VERB)

    def theme(self, word: str) -> str:
        return self.themes.get(self.implied.get(word, word), "")


def _spaced(entries: Iterable[str]) -> frozenset[str]:
    """In the data files, an underscore joins the words of a phrase."""
    return frozenset(entry.replace("_", " ") for entry in entries)


def _headings(table: Mapping[str, str]) -> dict[str, str]:
    """The heading that each word of a table stands under."""
    return {word: heading for heading, words in table.items() for word in _spaced(words.split())}


def read_lexicon(folder: Path) -> Lexicon:
    """A language's sure and leaning words, and the emoji."""
    positive, negative = (
        _spaced(entry.removeprefix("~") for entry in bundled_words(folder / name))
        for name in ("positive.txt", "negative.txt")
    )
    return EMOJI_LEXICON | Lexicon(positive, negative)


def read_grammar(folder: Path) -> Grammar:
    """A language's grammar.toml, and which of its lexicon's words are marked ~ as only leaning."""
    data = tomllib.loads((folder / "grammar.toml").read_text(encoding="utf-8"))
    entries = bundled_words(folder / "positive.txt") + bundled_words(folder / "negative.txt")
    grammar = Grammar(
        **data["settings"] | {name: _spaced(words.split()) for name, words in data["classes"].items()},
        leaning=_spaced(entry[1:] for entry in entries if entry.startswith("~")),
        implied=_headings(data["implied"]),
        themes=_headings(data["themes"]),
    )
    # A later line overrules an earlier one.
    tags = dict.fromkeys(grammar.roles, Tag.OTHER) | dict.fromkeys(grammar.themes, Tag.NOUN)
    tags |= dict.fromkeys(grammar.long_times | grammar.sooner, Tag.OTHER)
    tags |= dict.fromkeys(grammar.intruders | grammar.people, Tag.NOUN)
    tags |= dict.fromkeys(grammar.removers | grammar.links | grammar.remedies, Tag.VERB)
    tags |= {word: Tag[tag.upper()] for word, tag in _headings(data["tags"]).items()}
    tags |= {word: _TAGS_OF_ROLES[role] for word, role in grammar.roles.items() if role in _TAGS_OF_ROLES}
    return replace(grammar, tags=tags)
