"""The one normalisation that text, stop lists and word lists share."""

import unicodedata

import pyarrow as pa
import pyarrow.compute as pc
import regex

APOSTROPHES = "'`\u00b4\u2018\u2019\u02bc\uff07"

_APOSTROPHE = regex.compile(f"[{APOSTROPHES}]")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_DOTTED_CAPITAL_I = ("\u0130", "i")
_TURKIC = [("I", "\u0131"), _DOTTED_CAPITAL_I]
_BEFORE_LOWERING = {
    "tr": _TURKIC,
    "az": _TURKIC,
    # Russian print mostly leaves the dots off yo, and so does the Snowball list.
    "ru": [("\u0401", "\u0435"), ("\u0451", "\u0435")],
}


def normalize(words: pa.Array, language: str) -> pa.Array:
    """Give each word its one spelling: NFKC, lower case, a plain apostrophe, no invisible characters.

    German sharp s and Greek final sigma stay, so that words read as they are written.
    """
    replacements = _BEFORE_LOWERING.get(language, [_DOTTED_CAPITAL_I])

    def respell(word: str) -> str:
        word = unicodedata.normalize("NFKC", _INVISIBLE.sub("", _APOSTROPHE.sub("'", word)))
        for capital, small in replacements:
            word = word.replace(capital, small)
        return unicodedata.normalize("NFC", word.lower())

    special = pc.invert(pc.string_is_ascii(words))
    for sign in "`I" if replacements is _TURKIC else "`":
        special = pc.or_(special, pc.match_substring(words, sign))
    respelled = pa.array(map(respell, words.filter(special).to_pylist()), words.type)
    return pc.replace_with_mask(pc.ascii_lower(words), special, respelled)
