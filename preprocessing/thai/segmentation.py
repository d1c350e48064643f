"""Thai text to words in normal spelling, and their ORCHID parts of speech."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from pythainlp.corpus import thai_words
from pythainlp.tag import pos_tag
from pythainlp.tokenize import newmm
from pythainlp.util import Trie

from topicmood.preprocessing.lexicon import bundled_words

DATA = Path(__file__).parent / "data"
Piece = tuple[str, int, int]

_TYPOS = dict(entry.split(">") for entry in bundled_words(DATA / "typos.txt"))
# A run of Thai, a Latin word, a number, or one other character with its repeats.
_RUN = re.compile(r"(?P<thai>[ก-ฮะ-ฺเ-ๅ็-๎][ก-ฮะ-ฺเ-ๅ็-๎\u200b]*)|[A-Za-z]+|\d+(?:[.,]\d+)*|(\S)\2*")
# What is typed for one letter. Unicode's own normal forms are no help: NFKC splits ำ in two.
_SLIP = re.compile(
    r"""(?P<nothing>\u200b+)
    | (?P<ae>เเ+)
    | ํ(?P<tone>[่-๋]?)า+
    | (?P<double>(?:(?<=แ)|(?<=ระ))บบ)บ*?(?=บ[ะ-ฺ็-๋รล]|[^บ]|$)  # แบบ and ระบบ end in a true double
    | (?P<vowel>[ะ-ฺแ-ๅ็-๎])(?P=vowel)+
    | (?P<consonant>[ก-ฮ])(?P=consonant){2,}(?![ะ-ฺ็-๋]|(?P=consonant))
    | (?P<final>[ก-ฮ])(?P=final)+(?=(?P=final))  # the last one starts the next word
    """,
    re.VERBOSE,
)


def _mend(slip: re.Match[str]) -> str:
    match slip.lastgroup:
        case "nothing":
            return ""
        case "ae":
            return "แ"
        case "tone":
            return slip["tone"] + "ำ"
    return slip[slip.lastgroup or 0]


def _respell(run: str) -> tuple[str, list[int]]:
    """The run with its slips mended, and where in the run each of those letters starts, then the run's end."""
    letters, starts, done = "", [], 0
    for slip in _SLIP.finditer(run):
        mended = _mend(slip)
        letters += run[done : slip.start()] + mended
        starts += range(done, slip.start() + len(mended))
        done = slip.end()
    return letters + run[done:], [*starts, *range(done, len(run) + 1)]


class Segmenter:
    """pythainlp's newmm over its own dictionary and `extra` words, after mending the spelling."""

    def __init__(self, extra: Iterable[str] = (), without: Iterable[str] = ()) -> None:
        self._dictionary = Trie((thai_words() - set(without)) | set(_TYPOS) | set(extra))
        self._cut_run = lru_cache(maxsize=1 << 16)(self._cut)

    def __call__(self, text: str) -> list[Piece]:
        """Each word in normal spelling with its span in `text`. White space is left out."""
        pieces = []
        for run in _RUN.finditer(text):
            at = run.start()
            if run["thai"]:
                pieces += [(word, at + start, at + end) for word, start, end in self._cut_run(run[0])]
            else:
                pieces.append((run[2] or run[0].lower(), at, run.end()))
        return pieces

    def _cut(self, run: str) -> list[Piece]:
        letters, starts = _respell(run)
        pieces: list[Piece] = []
        at = 0
        for word in newmm.segment(letters, self._dictionary, safe_mode=True):
            start, at = at, at + len(word)
            if start and word == letters[start - 1]:  # มากก: a last letter typed twice
                pieces[-1] = (*pieces[-1][:2], starts[at])
            else:
                pieces.append((_TYPOS.get(word, word), starts[start], starts[at]))
        return pieces


@cache
def _plain_segmenter() -> Segmenter:
    return Segmenter()


def segment(text: str) -> list[str]:
    """The words, numbers and signs of a text, in normal spelling. A repeated sign counts once."""
    return [word for word, _, _ in _plain_segmenter()(text)]


def normalise(text: str) -> str:
    """The text with stretched Thai letters collapsed and common misspellings replaced. All else is kept."""

    def mended(run: re.Match[str]) -> str:
        return "".join(segment(run[0])) if run["thai"] else run[0]

    return _RUN.sub(mended, text)


def fine_tags(words: Sequence[str]) -> list[str]:
    """The ORCHID tag of each word (NCMN, VSTA, NEG, ...), from pythainlp's perceptron tagger."""
    return [tag for _, tag in pos_tag(list(words), engine="perceptron", corpus="orchid")]
