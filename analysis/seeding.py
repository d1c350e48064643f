"""The words of the topics that a user names, as the corpus spells them."""

from topicmood.models import Model, get_model
from topicmood.preprocessing.corpus import Corpus
from topicmood.preprocessing.encoder.reader import RulesAndEncoder
from topicmood.preprocessing.languages import Languages
from topicmood.preprocessing.opinions.extractor import Extractor
from topicmood.support.errors import InputError

_COMMONEST, _MOST_WORDS = 3_000, 10
# A term's cosine with a name must reach the first, and come within the second of the best term's.
_LEAST_LIKENESS, _MARGIN = 0.55, 0.2


def with_seed_words(model: Model, corpus: Corpus, extractor: Extractor) -> Model:
    """A topic that was given no words gets the terms that are most like its name."""
    seeds = {
        name: [_spelled(word, extractor.languages) for word in words] or _words_like(name, corpus, extractor)
        for name, words in model.seeds.items()
    }
    return get_model(model, seeds=seeds) if seeds else model


def _spelled(word: str, languages: Languages) -> str:
    """Terms are in normal spelling, so 價格 must become 价格 to be found."""
    language = languages[languages.name_of(word)]
    return language.separator.join(token.word for token in language.tokens(word))


def _words_like(name: str, corpus: Corpus, extractor: Extractor) -> list[str]:
    vocabulary, language = corpus.labels("term"), extractor.languages[extractor.languages.name_of(name)]
    own = [token.word for token in language.tokens(name) if token.word not in language.stop_words]
    if grammar := getattr(language, "grammar", None):
        own += [grammar.implied[word] for word in own if word in grammar.implied]
        own += [
            word for word, theme in grammar.themes.items() if theme == _spelled(name, extractor.languages)
        ]
    words = [word for word in own if word in vocabulary]
    if isinstance(extractor, RulesAndEncoder) and len(terms := vocabulary[:_COMMONEST]):
        likeness = extractor.likeness([name], list(terms))[0]
        least = max(_LEAST_LIKENESS, likeness.max() - _MARGIN)
        words += [terms[at] for at in (-likeness).argsort()[:_MOST_WORDS] if likeness[at] >= least]
    if not words:
        raise InputError(f"No opinion seems to be about the topic {name!r}; give it seed words.")
    return list(dict.fromkeys(words))
