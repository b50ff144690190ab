"""Spaces between the words of Chinese, Japanese, Thai, Lao, Khmer and Burmese, by ICU's dictionaries."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from textmine_spark.options.extras import import_extra
from textmine_spark.text.buffers import string_buffers
from textmine_spark.text.patterns import as_strings

SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# In UTF-8 those scripts take three bytes or more, so most texts need no search.
_LEAST_LEAD, _LEAD_OF_PUNCTUATION = 0xE0, 0xE2
_RUN = regex.compile(rf"[{SCRIPTS}][{SCRIPTS}\p{{Mark}}\u30fc\uff70\uff9e\uff9f]*")


def with_spaces(texts: pa.Array) -> pa.Array:
    data, bounds = string_buffers(texts)
    leads = np.flatnonzero(data[: bounds[-1]] >= _LEAST_LEAD)
    unspaced = np.diff(np.searchsorted(leads[data[leads] != _LEAD_OF_PUNCTUATION], bounds)) > 0
    if not unspaced.any():
        return texts
    breaker = import_extra("icu4py.breakers").WordBreaker

    def spaced(run: regex.Match) -> str:
        return " ".join(["", *breaker(run[0], "zh"), ""])

    segmented = [_RUN.sub(spaced, text) for text in as_strings(texts.filter(unspaced))]
    return pc.replace_with_mask(texts, unspaced, pa.array(segmented, texts.type))
