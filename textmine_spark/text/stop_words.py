"""Stop lists: Snowball's, or the user's own."""

import logging
import re
from importlib import resources

import pyarrow as pa

from textmine_spark.errors import some_of
from textmine_spark.options.base import names_a_file
from textmine_spark.options.languages import stop_list_named
from textmine_spark.options.text import TokenizeOptions
from textmine_spark.text.list_files import read_stop_list
from textmine_spark.text.spelling import normalize

log = logging.getLogger(__name__)

_OUTER_SIGNS = re.compile(r"^[\s'.#@(-]+|[\s'.,;:!?)-]+$")


def load_stop_words(options: TokenizeOptions) -> tuple[str, ...]:
    """The words that `stop_words` and `more_stop_words` stand for, spelled as tokens are."""
    choice, language = options.stop_words, options.language
    if not isinstance(choice, str):
        own = [word for word in choice if word != "snowball"]
        listed = own + snowball_list(language) if "snowball" in choice else own
    elif choice == "none":
        listed = []
    elif choice == "snowball" or stop_list_named(choice):
        listed = snowball_list(language if choice == "snowball" else choice)
    else:
        listed = read_stop_list(choice)
    for entry in options.more_stop_words:
        listed += read_stop_list(entry) if names_a_file(entry) else [entry]
    spelled = normalize(pa.array(listed, pa.string()), language).to_pylist()
    if options.token_pattern:
        return tuple(sorted({word.strip() for word in spelled} - {""}))
    words = sorted({_OUTER_SIGNS.sub("", word) for word in spelled} - {""})
    if several := [word for word in words if re.search(r"[\s/-]", word)]:
        log.warning(
            "These stop words cannot match, because tokens end at spaces and hyphens: %s.", some_of(several)
        )
    return tuple(words)


def snowball_list(language: str) -> list[str]:
    if name := stop_list_named(language):
        return (resources.files(__package__) / "stop_lists" / f"{name}.txt").read_text("utf-8").split()
    log.warning("There is no Snowball stop list for '%s'. Give your own with stop_words.", language)
    return []
