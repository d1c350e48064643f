"""An extractor and its languages, as the plain data of a saved model."""

from topicmood.preprocessing.encoder.reader import RulesAndEncoder
from topicmood.preprocessing.language import Language
from topicmood.preprocessing.languages import LANGUAGES, Languages, language_class
from topicmood.preprocessing.lexicon import Lexicon
from topicmood.preprocessing.opinions.extractor import Extractor, Rules
from topicmood.support.archive import Plain
from topicmood.support.errors import InputError

#: By the name under which a file records them.
EXTRACTORS: dict[str, type[Extractor]] = {kind.kind: kind for kind in (Rules, RulesAndEncoder)}


def extractor_to_plain(extractor: Extractor) -> Plain:
    return {
        "kind": extractor.kind,
        "settings": extractor.settings(),
        "languages": [_language_to_plain(language) for language in extractor.languages.each],
        "usual": extractor.languages.usual,
    }


def extractor_from_plain(plain: Plain, own_class: type[Language] | None) -> Extractor:
    main, *others = plain["languages"]
    each = (_language_from_plain(main, own_class), *(_language_from_plain(other, None) for other in others))
    return EXTRACTORS[plain["kind"]].from_settings(Languages(each, plain["usual"]), plain["settings"])


def _language_to_plain(language: Language) -> Plain:
    bundled = language.name in LANGUAGES and type(language) is language_class(language.name)
    return {
        "name": language.name,
        "own_class": None if bundled else type(language).__name__,
        "positive": sorted(language.lexicon.positive),
        "negative": sorted(language.lexicon.negative),
        "dictionary": list(language.dictionary),
    }


def _language_from_plain(plain: Plain, kind: type[Language] | None) -> Language:
    if plain["own_class"] and kind is None:
        name = plain["own_class"]
        raise InputError(f"This model reads text with your class {name}; call load(path, language={name}).")
    lexicon = Lexicon(frozenset(plain["positive"]), frozenset(plain["negative"]))
    return (kind or language_class(plain["name"]))(lexicon, plain["dictionary"])
