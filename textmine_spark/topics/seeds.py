"""Seed words: priors that draw chosen words to chosen topics."""

import logging
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from scipy.optimize import linear_sum_assignment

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
    def of(cls, options: TopicOptions, rules: TextRules | None, vocabulary: pa.Array) -> Seeds:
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


NO_SEEDS = Seeds()


class SeedCounts:
    """A prior on a cell of the word-topic table is a count that no token takes away."""

    def __init__(self, seeds: Seeds, term_counts: np.ndarray, k: int) -> None:
        self._lists, self._k, self.topics = seeds.words, k, np.arange(len(seeds.words))
        self._words = np.concatenate([np.empty(0, np.int64), *seeds.words])
        self._labels = np.repeat(self.topics, [len(own) for own in seeds.words] or 0)
        # A fixed size would drown in a large corpus.
        self._sizes = np.ceil(seeds.weight * term_counts[self._words]).astype(np.int64)
        self.room = term_counts + np.bincount(self._words, self._sizes, len(term_counts)).astype(np.int64)

    def add_to(self, cells: np.ndarray, times: int = 1) -> None:
        cells[self._words, self.topics[self._labels]] += self._sizes * times

    def follow(self, cells: np.ndarray) -> None:
        """Move to the topics that hold most of the seed words. A large theme can crowd them out of theirs."""
        if self._lists:
            self.add_to(cells, -1)
            held = [cells[words, : self._k].sum(axis=0) for words in self._lists]
            self.topics = linear_sum_assignment(held, maximize=True)[1]
            self.add_to(cells)

    @property
    def first(self) -> slice | list[int]:
        """The topics, with the seeded ones first."""
        return list(dict.fromkeys([*self.topics, *range(self._k)])) if self._lists else slice(self._k)
