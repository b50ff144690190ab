"""Taking HTML, web addresses and e-mail addresses out of text.

Arrow's regular expressions (RE2) take linear time on any input.
"""

import html

import pyarrow as pa
import pyarrow.compute as pc

# A tag's attributes need a name= or an ="value", so that "a <b and c = d> e" stays prose.
_TAG = (
    r"</?[a-z][a-z0-9:-]*(?:\s[^<>=]*(?:[^\s<>=]=|=\s*[\x22'])[^<>]*)?\s*/?>|<!doctype[^<>]*>|<\?xml[^<>]*>"
)
_HIDDEN = r"<!--.*?-->|<script\b.*?</script\s*>|<style\b.*?</style\s*>"
_ADDRESS = r"""(?:\b(?:https?|ftp)://|\bwww\.)[!#-;=?-~]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+"""
_NOT_PROSE = f"(?is){_HIDDEN}|{_TAG}|{_ADDRESS}"
_ENTITY = r"&#?\w+;"


def strip_markup(texts: pa.Array) -> pa.Array:
    """Replace tags and addresses with a space, and entities with the characters that they stand for."""
    marked = pc.match_substring_regex(texts, f"(?i)[<@]|://|www\\.|{_ENTITY}").fill_null(False)
    if not marked.true_count:
        return texts
    prose = pc.replace_substring_regex(texts.filter(marked), _NOT_PROSE, " ")
    return pc.replace_with_mask(texts, marked, _unescape(prose))


def _unescape(texts: pa.Array) -> pa.Array:
    escaped = pc.match_substring_regex(texts, _ENTITY)
    if not escaped.true_count:
        return texts
    raw = texts.filter(escaped).cast(pa.large_binary()).to_pylist()
    plain = [html.unescape(text.decode(errors="replace")) for text in raw]
    return pc.replace_with_mask(texts, escaped, pa.array(plain, texts.type))
