"""Language codes and the names of their Snowball stop lists."""

import re

lazy from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
lazy from Stemmer import Stemmer

from textmine_spark.errors import did_you_mean

STOP_LIST_OF = {
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "ga": "irish",
    "hu": "hungarian",
    "id": "indonesian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "nn": "norwegian",
    "no": "norwegian",
    "pt": "portuguese",
    "ru": "russian",
    "st": "sesotho",
    "sv": "swedish",
}
_CODE_OF = {name: code for code, name in STOP_LIST_OF.items()}


def language_code(language: str) -> str:
    """Turn `en`, `EN-gb`, `en_US` or `English` into `en`."""
    name = re.split("[-_]", language.strip().lower())[0]
    code = _CODE_OF.get(name, name)
    if not re.fullmatch("[a-z]{2}", code):
        hint = did_you_mean(name, _CODE_OF)
        raise ValueError(f"'{language}' is not a two-letter language code, such as en or de.{hint}")
    return code


def stop_list_named(name: str) -> str | None:
    """The Snowball list that a language's code or English name stands for."""
    return STOP_LIST_OF.get(_CODE_OF.get(name.lower(), name.lower()))


def stemmer_code(language: str) -> str:
    return "no" if language in ("nb", "nn") else language


def lemma_code(language: str) -> str:
    return {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}.get(language, language)


def require_stemmer(language: str) -> None:
    try:
        Stemmer(stemmer_code(language))
    except KeyError:
        raise ValueError(f"There is no Snowball stemmer for '{language}'. Try lemmas.") from None


def has_stemmer(language: str) -> bool:
    try:
        require_stemmer(language)
    except ValueError:
        return False
    return True


def require_lemmas(language: str) -> None:
    if lemma_code(language) not in SUPPORTED_LANGUAGES:
        raise ValueError(f"simplemma has no lemmas for '{language}'. Try stems.")
