"""Stop lists: Snowball's, or the user's own."""

import logging
import re
from importlib import resources

import pyarrow as pa

from textmine_spark.errors import some_of
from textmine_spark.options.languages import stop_list_named
from textmine_spark.text.spelling import normalize
from textmine_spark.text.stop_list_files import read_stop_list

log = logging.getLogger(__name__)

_OUTER_SIGNS = re.compile(r"^[\s'.#@(-]+|[\s'.,;:!?)-]+$")


def load_stop_words(choice: str | tuple[str, ...], language: str) -> tuple[str, ...]:
    """The words that the `stop_words` option stands for, spelled as tokens are."""
    if not isinstance(choice, str):
        own = [word for word in choice if word != "snowball"]
        listed = own + _snowball(language) if "snowball" in choice else own
    elif choice == "none":
        listed = []
    elif choice == "snowball" or stop_list_named(choice):
        listed = _snowball(language if choice == "snowball" else choice)
    else:
        listed = read_stop_list(choice)
    spelled = normalize(pa.array(listed, pa.string()), language).to_pylist()
    words = sorted({_OUTER_SIGNS.sub("", word) for word in spelled} - {""})
    if several := [word for word in words if re.search(r"[\s/-]", word)]:
        log.warning(
            "These stop words cannot match, because tokens end at spaces and hyphens: %s.", some_of(several)
        )
    return tuple(words)


def _snowball(language: str) -> list[str]:
    if name := stop_list_named(language):
        return (resources.files(__package__) / "stop_lists" / f"{name}.txt").read_text("utf-8").split()
    log.warning("There is no Snowball stop list for '%s'. Give your own with stop_words.", language)
    return []
