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
_ADDRESS = r"""(?i:\b(?:https?|ftp)://|\bwww\.)[!#-;=?-~]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+"""
_MARKUP = f"(?is){_HIDDEN}|{_TAG}"
_BLOCK = r"</?(?:br|p|div|li|tr|td|th|h[1-6]|title|blockquote)(?:\s[^<>]*)?/?>"
_ENTITY = r"&#?\w+;"


def strip_markup(texts: pa.Array, with_breaks: bool = False) -> pa.Array:
    """Replace tags and addresses with a space, and entities with the characters that they stand for.

    `with_breaks` leaves a full stop for a block's tag and for an address: the words around are no neighbours.
    """
    marked = pc.match_substring_regex(texts, f"(?i)[<@]|://|www\\.|{_ENTITY}").fill_null(False)
    if not marked.true_count:
        return texts
    prose = texts.filter(marked)
    if with_breaks:
        prose = pc.replace_substring_regex(prose, f"(?is){_BLOCK}", r"\0 . ")
        prose = pc.replace_substring_regex(pc.replace_substring_regex(prose, _MARKUP, " "), _ADDRESS, " . ")
    else:
        prose = pc.replace_substring_regex(prose, f"{_MARKUP}|{_ADDRESS}", " ")
    return pc.replace_with_mask(texts, marked, _unescape(prose))


def _unescape(texts: pa.Array) -> pa.Array:
    escaped = pc.match_substring_regex(texts, _ENTITY)
    if not escaped.true_count:
        return texts
    raw = texts.filter(escaped).cast(pa.large_binary()).to_pylist()
    plain = [html.unescape(text.decode(errors="replace")) for text in raw]
    return pc.replace_with_mask(texts, escaped, pa.array(plain, texts.type))
