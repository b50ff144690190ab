"""Seed words: priors that draw chosen words to chosen topics."""

import logging
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.errors import InputError, SettingsError, some_of
from textmine_spark.options.topics import TopicOptions
from textmine_spark.text.list_files import read_named_lists
from textmine_spark.text.rules import TextRules
from textmine_spark.text.tokenizer import terms_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Seeds:
    """Until the topics are numbered by size, the seeded ones come first."""

    # The words as the user wrote them, and their places in the vocabulary, for each label.
    written: dict[str, list[str]] = field(default_factory=dict)
    words: tuple[np.ndarray, ...] = ()
    weight: float = 0

    @classmethod
    def of(cls, options: TopicOptions, rules: TextRules | None, vocabulary: pa.Array) -> "Seeds":
        written, words = read_named_lists(options.seed_words), []
        if len(written) > options.k:
            raise SettingsError(f"There are seed words for {len(written)} topics, but k is {options.k}.")
        for label, entries in written.items():
            terms = terms_of(entries, rules) if rules else entries
            places = pc.index_in(pa.array(terms, pa.string()), vocabulary).fill_null(-1).to_numpy()
            absent = some_of(f"'{entry}'" for entry, place in zip(entries, places, strict=True) if place < 0)
            if (places < 0).all():
                raise InputError(f"None of the seed words of '{label}' is in the vocabulary: {absent}.")
            if absent:
                log.warning("These seed words of '%s' are not in the vocabulary: %s.", label, absent)
            words.append(np.unique(places[places >= 0]))
        return cls(written, tuple(words), options.seed_weight)

    def counts(self, term_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The words, topics and sizes of the prior counts. A fixed size would drown in a large corpus."""
        words = np.concatenate([np.empty(0, np.int64), *self.words])
        topics = np.repeat(np.arange(len(self.words)), [len(own) for own in self.words] or 0)
        return words, topics, np.ceil(self.weight * term_counts[words]).astype(np.int64)


NO_SEEDS = Seeds()
