"""Word order: where a language puts the thing that is judged."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from topicmood.preprocessing.opinions.roles import REACH, settler

NOWHERE = range(0)


class WordOrder:
    """Regular expressions over roles. In each list the first that matches holds, and its groups are aspects.

    Args:
        settle: As `settler` makes it.
        aspects: Searched around a judgement, which stands as @, or as & if its word is a verb.
        topics: What a clause with no judgement is about.
        heading: A clause that only names something, for the clause beside it to judge.
        borrowing: Around a judgement with no aspect: it is about what the sentence last spoke of.
        head_first: Whether the first of a run of nouns names the thing, rather than the last.
    """

    def __init__(
        self,
        settle: Callable[[str], str],
        aspects: Sequence[str],
        topics: Sequence[str],
        heading: str,
        borrowing: str,
        head_first: bool = False,
    ) -> None:
        self.settle = settle
        self._aspects, self.topics = _finder(aspects), _finder(topics)
        self.heading, self._borrowing = re.compile(heading).fullmatch, re.compile(borrowing).search
        self.head = 0 if head_first else -1

    def aspects(
        self, roles: str, start: int, end: int, opinion: range, is_verb: bool
    ) -> tuple[list[range], bool]:
        """The aspects of the judgement at `opinion`, and whether, having none, it may borrow one."""
        first, last = opinion.start, opinion.stop
        if end - start > REACH:
            start, end = max(start, first - REACH), min(end, last + REACH)
        around = f"{roles[start:first]}{'@&'[is_verb]}{roles[last:end]}"
        found = []
        for span in self._aspects(around):
            shift = start + (last - first - 1) * (start + span.start > first)
            found.append(range(span.start + shift, span.stop + shift))
        return found, not found and self._borrowing(around) is not None


def _finder(patterns: Sequence[str]) -> Callable[[str], list[range]]:
    searches = [re.compile(pattern).search for pattern in patterns]

    @lru_cache(maxsize=1 << 14)
    def find(roles: str) -> list[range]:
        match = next(filter(None, (search(roles) for search in searches)), None)
        return [range(*span) for span in match.regs[1:] if span[0] < span[1]] if match else []

    return find


# Two roles last only until they are settled: M is an adjective of amount, and w a noun that makes it judge.
_NOUNS = r"(?<![nN])([nN]{1,4})(?![nN])"
_KNOWN_NOUNS = r"(?<![nN])(?=n{0,3}N)([nN]{1,4})(?![nN])"
_OPENING = r"[tamDJF]{0,4}"
_OBJECT = rf"{_OPENING}{_NOUNS}(?:C{_OPENING}{_NOUNS}(?![LvG]))?"
_SUBJECT = rf"(?:^|[^oeBtamnN])[tam]{{0,3}}{_NOUNS}(?:C[tam]{{0,3}}{_NOUNS})?"

#: As in English: a very good screen; the screen is very good.
ADJECTIVE_FIRST = WordOrder(
    settler(
        {
            "DX": [(r"[DX](?![DXFt]{0,3}[JjaM])", "F")],  # so it goes; me too
            "M": [
                (r"M(?=J)", "a"),
                (r"M(?=[an]?w)|(?<=[DX])M|(?:(?<=[LGw])|(?<=[LG]F))M(?![anNpw])", "J"),
                (r"M", "a"),
            ],
            "j": [
                (r"(?<=[toeaJ])j|(?<![^nN])j(?=[Lp])|j(?=[nNw])(?<![pinNwG].)", "n"),  # for work; the fan is
                (r"j(?=[DF]{0,3}J)|(?<=x)j", "v"),  # works great; to work
                (r"j", "J"),
            ],
            "aw": [(r"(?<=[DXG])a|a(?=S)", "J"), (r"(?<=[pxG])w", "v"), (r"w", "N")],
            "Z": [(r"(?<=p)Z|Z(?![Fv]{0,2}[vL])", "F")],  # I use it constantly
            "U": [(r"(?<![Jn])U", "a")],  # trouble free; free towels
            "C": [(r"C(?=[pi]F?[GLvJZ]|G)", "T")],  # and it does not open
        }
    ),
    aspects=[
        rf"{_SUBJECT}(?:[oe]{_OPENING}(?:[nNpi]{{1,3}}|t))?[Fx]{{0,2}}L[FLxtam]{{0,4}}[@&]",  # bed is a joy
        rf"@(?:C?[aJDm]){{0,3}}{_NOUNS}(?:C{_NOUNS}(?![LvG]))?",  # good hot soup
        rf"&[Fov]?{_OBJECT}",  # love the screen
        rf"{_SUBJECT}[^@&p]*[@&]",  # the battery in it died
        rf"[@&][anNp]{{0,2}}F?[oe]{_OBJECT}",  # happy with the room
        # After a preposition, an unknown noun is mostly a place, a purpose or a subject matter.
        rf"{_KNOWN_NOUNS}[^nN@&]*[@&]",
        rf"[@&][^nNoe]*{_NOUNS}",
        rf"[@&][^nN]*{_KNOWN_NOUNS}",
    ],
    topics=[_SUBJECT, _KNOWN_NOUNS],
    heading=r"C?[ta]{0,3}[nN]{1,4}",
    borrowing=r"",
)

_COMPOUND = r"(?<![nN])([nN]{1,4})"

#: As in Thai: screen good very.
ADJECTIVE_LAST = WordOrder(
    settler(
        {
            "DX": [(r"(?<=[JjaM])[DX]|(?<=v)[DX](?![JjaM])|(?<=[JjaMv][DX])[DX]", "S")],
            "M": [(r"(?:(?<=w)|(?<=w[FLDGn]))M|M(?=S|l*$)|(?<=[DXG])M", "J"), (r"M", "a")],
            "j": [(r"j(?=[nNwv])", "v"), (r"(?<=[nNw])j(?!S)", "n"), (r"j", "J")],
            "aw": [(r"(?<=[DXG])a|(?<=GF)a|a(?=S)", "J"), (r"w", "N")],
            "DXU": [(r"[DX](?![DXF]{0,2}J)", "F"), (r"U(?=[FD]{0,2}[vJaL])|(?<![vJnx])U", "G")],
        }
    ),
    aspects=[
        rf"&[Fov]?{_COMPOUND}(?:C{_COMPOUND})?",
        rf"^[TCFp]{{0,2}}{_COMPOUND}(?:C{_COMPOUND})?[^@&pi]*[@&]",
        rf"(?<![oe]){_COMPOUND}[^nNvpi@&]{{0,4}}[@&]",
        rf"[@&][ot]?{_COMPOUND}",
        r"(N[nN]?)[^@&]*[@&]",
    ],
    topics=[rf"(?:^|[^oenN]){_COMPOUND}", _COMPOUND],
    heading=r"C?[nN][nNavmxteop]{0,5}",
    borrowing=r"",
    head_first=True,
)
