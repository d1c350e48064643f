"""Thai text to words in normal spelling, and their ORCHID parts of speech."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import filterfalse
from pathlib import Path

from topicmood.preprocessing.extraction import Piece
from topicmood.preprocessing.lexicon import bundled_words

# Otherwise the import makes a folder in the user's home. The setting is put back for their own downloads.
_was_unset = "PYTHAINLP_READ_ONLY" not in os.environ
os.environ.setdefault("PYTHAINLP_READ_ONLY", "1")
from pythainlp.corpus import thai_words, tnc  # noqa: E402
from pythainlp.tag import pos_tag  # noqa: E402
from pythainlp.tokenize import newmm  # noqa: E402
from pythainlp.util import Trie  # noqa: E402

if _was_unset:
    del os.environ["PYTHAINLP_READ_ONLY"]

DATA = Path(__file__).parent / "data"

TYPOS = dict(entry.split(">") for entry in bundled_words(DATA / "typos.txt"))
# A run of Thai, a Latin word, a number, or one other character with its repeats.
_RUN = re.compile(r"(?P<thai>[ก-ฮะ-ฺเ-ๅ็-๎][ก-ฮะ-ฺเ-ๅ็-๎\u200b]*)|[A-Za-z]+|\d+(?:[.,]\d+)*|(\S)\2*")
# What is typed for one letter. Unicode's own normal forms are no help: NFKC splits ำ in two.
_SLIP = re.compile(
    r"""(?P<nothing>\u200b+)
    | (?P<ae>เเ+)
    | ํ(?P<tone>[่-๋]?)า+
    | (?P<vowel>[ะ-ฺแ-ๅ็-๎])(?P=vowel)+
    | (?P<double>(?<=[แเ])บบ|(?<=ระ)บบ|^งง)(?:(?<=บ)บ+|(?<=ง)ง+)?(?![ะ-ฺ็-๋]|ริ)  # a true double
    | (?P<kept>(?<=[แเ])บบ|(?<=ระ)บบ)
    | (?P<shared>(?P<letter>[ก-ฮ])(?P=letter))(?P=letter)++(?=[ะ-ฺ็-๋]|(?<=ก)ว่า)  # one starts a word
    | (?P<stretched>[ก-ฮ])(?P=stretched){2,}
    | (?<=..)(?P<last>[กดมยว])(?P=last)$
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
    """The run with its slips mended, and the offset in the run of each letter and of the end."""
    starts: list[int] = []
    letters, done = "", 0
    for slip in _SLIP.finditer(run):
        mended = _mend(slip)
        letters += run[done : slip.start()] + mended
        starts += range(done, slip.start() + len(mended))
        done = slip.end()
    return letters + run[done:], [*starts, *range(done, len(run) + 1)]


class Segmenter:
    """Mends the spelling, and then has `cut` part each run of Thai letters into words.

    Args:
        kept: Words that are no typos, whatever our list of typos says.
    """

    def __init__(
        self,
        cut: Callable[[str], Iterable[str]],
        kept: Collection[str] = (),
        typos: Mapping[str, str] = TYPOS,
    ) -> None:
        self._words = cut
        self._typos = {typed: normal for typed, normal in typos.items() if typed not in kept}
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
        for word in self._words(letters):
            start, at = at, at + len(word)
            if start and word == letters[start - 1]:  # มากก: a last letter typed twice
                pieces[-1] = (*pieces[-1][:2], starts[at])
            else:
                pieces.append((self._typos.get(word, word), starts[start], starts[at]))
        return pieces


def newmm_segmenter(
    typos: Mapping[str, str], extra: Collection[str] = (), is_split: Callable[[str], bool] = lambda _: False
) -> Segmenter:
    """pythainlp's newmm, with `extra` words kept whole and the compounds that `is_split` picks cut apart."""
    words = Trie({*filterfalse(is_split, thai_words()), *typos, *extra})
    return Segmenter(partial(newmm.segment, custom_dict=words, safe_mode=True), extra, typos)


@cache
def _plain_segmenter() -> Segmenter:
    return newmm_segmenter(TYPOS)


@cache
def word_counts() -> dict[str, int]:
    """How often the Thai National Corpus has each word of pythainlp's dictionary. Most compounds have 0."""
    counts = tnc.unigram_word_freqs()
    return {word: counts.get(word, 0) for word in thai_words()}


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


@lru_cache(maxsize=1 << 16)
def treebank_tag(word: str) -> str:
    """The word's most frequent Universal Dependencies tag, or "" for a word that the treebank lacks."""
    return pos_tag([word], engine="unigram", corpus="tud")[0][1]


def usual_tag(word: str) -> str:
    # The tagger is slow, and the treebank has next to no word that the larger corpus lacks.
    return treebank_tag(word) if word_counts().get(word) else ""
