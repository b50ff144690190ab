"""Telling the user when a lexicon is not in the corpus's language."""

import logging
import re
from collections import Counter

import pyarrow as pa

from textmine_spark.options.languages import STOP_LIST_OF
from textmine_spark.options.sentiment import BUILT_IN, ScoreOptions
from textmine_spark.sentiments.word_lists import WordList
from textmine_spark.text.stop_words import snowball_list

log = logging.getLogger(__name__)

_LEAST_STOP_WORDS, _LEAST_WORDS = 5, 200
# English prose has about 40 stop words in 100, and the common lexicons cover 3 to 12 of 100.
_LEAST_ENGLISH, _LEAST_COVERAGE = 0.03, 0.005


def check_language(texts: list[str], options: ScoreOptions, word_list: WordList | None) -> None:
    if options.lexicon in BUILT_IN:
        if found := f"is in '{options.language}'" if options.language != "en" else _other_language(texts):
            log.warning(
                "The lexicon %s is English, but the text %s, so the scores mean little. "
                "Give a lexicon in the text's language.",
                options.lexicon,
                found,
            )
    elif word_list:
        matches, words = word_list.matches_in(pa.array(texts, pa.string()))
        if words.sum() >= _LEAST_WORDS and len(matches.codes) < _LEAST_COVERAGE * words.sum():
            log.warning(
                "The lexicon matches only %s of the first %s words. Is it in the text's language?",
                len(matches.codes),
                f"{words.sum():,}",
            )


def _other_language(texts: list[str]) -> str | None:
    words = Counter(re.findall(r"[^\W\d]+", " ".join(texts).lower()))
    uses = {
        name: sum(words[word] for word in snowball_list(name))
        for name in dict.fromkeys(STOP_LIST_OF.values())
    }
    likeliest = max(uses, key=uses.__getitem__)
    if uses[likeliest] >= max(2 * uses["english"], _LEAST_STOP_WORDS, 0.1 * words.total()):
        return f"looks {likeliest.title()}"
    is_foreign = words.total() >= _LEAST_WORDS and uses["english"] < _LEAST_ENGLISH * words.total()
    return "does not look like English prose" if is_foreign else None
