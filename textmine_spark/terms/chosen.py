"""The words that a user names, as terms."""

from textmine_spark.corpus.tokens import Tokens
from textmine_spark.errors import SettingsError, some_of
from textmine_spark.text.list_files import read_entries
from textmine_spark.text.tokenizer import terms_of


def chosen_terms(given: tuple[str, ...], tokens: Tokens) -> list[str]:
    """In the user's order, and spelled, stemmed or joined as the text is."""
    entries, rules = read_entries(given), tokens.source.rules
    if given and not entries:
        raise SettingsError("Option 'terms' holds no words.")
    terms = terms_of(entries, rules) if rules and entries else entries
    if lost := [f"'{entry}'" for entry, term in zip(entries, terms, strict=True) if not term]:
        raise SettingsError(
            f"Option 'terms': no token can be {some_of(lost)}. A stop word needs stop_words none, a number "
            "keep_numbers, and several words the option 'phrases' or 'ngrams'."
        )
    return list(dict.fromkeys(filter(None, terms)))
