"""Finding a vocabulary's n-grams in text, without spelling out all the others."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.kernels.bags import UNKNOWN
from textmine_spark.kernels.grams import find_grams, plant_grams


class KnownGrams:
    def __init__(self, vocabulary: pa.Array) -> None:
        # The last, empty term stands for every n-gram that is not known.
        self.terms = pa.concat_arrays([vocabulary, pa.array([""])])
        split = pc.split_pattern(vocabulary, " ")
        words = split.flatten().dictionary_encode()
        self._words, steps = words.dictionary, len(words) - len(vocabulary)
        self._table = np.full((2 << (steps * 3 // 4).bit_length(), 3), UNKNOWN, np.int32)
        self._gram_of = plant_grams(
            np.array(words.indices), np.array(split.offsets), len(self._words), self._table
        )

    def find(
        self,
        words: pa.Array,
        codes: np.ndarray,
        linked: np.ndarray,
        offsets: np.ndarray,
        sizes: Sequence[int],
    ) -> tuple[np.ndarray, np.ndarray]:
        """The places in `terms` of each text's n-grams, and the texts' offsets into them."""
        word_of = np.array(pc.index_in(words, self._words).fill_null(UNKNOWN))
        is_wanted = np.isin(np.arange(1, max(sizes) + 1), sizes)
        return find_grams(
            codes, linked, offsets, word_of, is_wanted, self._table, self._gram_of, len(self.terms) - 1
        )
