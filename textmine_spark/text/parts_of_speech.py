"""Each word's part of speech, by spaCy. The words stay our own, so a filter changes no spelling."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from textmine_spark.errors import SettingsError
from textmine_spark.kernels.gaps import segment_starts
from textmine_spark.options.extras import import_extra
from textmine_spark.text.buffers import byte_places, string_buffers, strings_between
from textmine_spark.text.patterns import as_strings
from textmine_spark.text.words import Words

# spaCy's memory grows with a text's length.
_WORDS_PER_PIECE, _PIECES_AT_ONCE = 500, 32
_UNUSED = ["parser", "ner", "lemmatizer", "senter"]


@cache
def load_tagger(model: str) -> Any:
    try:
        tagger = import_extra("spacy").load(model, exclude=_UNUSED)
    except OSError:
        raise SettingsError(
            f"spaCy has no model '{model}'. Install it on the driver and the executors, with "
            f"python -m spacy download {model}, or name another with the option 'spacy_model'."
        ) from None
    # The limit guards the parser, which is not loaded.
    tagger.max_length = 2**31
    return tagger


def has_part_of_speech(words: Words, wanted: tuple[str, ...], model: str) -> np.ndarray:
    """A word has the tag of the spaCy token in which it starts. The texts must be valid UTF-8."""
    tagger, tag_ids = load_tagger(model), import_extra("spacy.parts_of_speech").IDS
    cuts = words.cuts_before(segment_starts(words.gaps, words.offsets, _WORDS_PER_PIECE))
    pieces = as_strings(strings_between(words.data, np.sort(np.append(words.bounds, cuts))))
    tagged = [piece.to_array(["IDX", "POS"]) for piece in tagger.pipe(pieces, batch_size=_PIECES_AT_ONCE)]
    places = [tokens[:, 0].astype(np.int64) for tokens in tagged]
    starts = words.bounds[0] + byte_places(*string_buffers(pa.array(pieces, pa.large_string())), places)
    tags = np.concatenate([np.empty(0, np.uint64), *(tokens[:, 1] for tokens in tagged)])
    own = tags[np.searchsorted(starts, words.edges[::2], "right") - 1]
    return np.isin(own, [tag_ids[name] for name in wanted])
