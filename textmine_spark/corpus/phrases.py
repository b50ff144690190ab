"""A corpus's frequent phrases."""

from math import log

import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.corpus.tokens import Tokens, cut_otherwise
from textmine_spark.corpus.units import document_units
from textmine_spark.corpus.vocabulary import build_vocabulary
from textmine_spark.options.terms import PhraseLimits, VocabularyOptions
from textmine_spark.text.tokenizer import phrase_candidates

_SCHEMA = pa.schema({"phrase": pa.string(), "n": pa.int64(), "npmi": pa.float64()})


def find_phrases(tokens: Tokens, limits: PhraseLimits) -> pa.Table:
    """Most frequent first. Three words are as strong as their weaker split. A stop word is passed over."""
    wanted = (pc.field("n") >= limits.min_count) | ~pc.match_substring(pc.field("term"), " ")
    table = build_vocabulary(
        document_units(cut_otherwise(tokens, phrase_candidates)), VocabularyOptions(), wanted
    ).table
    counts = dict(zip(table["term"].to_pylist(), table["n"].to_pylist(), strict=True))
    total = sum(count for term, count in counts.items() if " " not in term)

    def npmi(phrase: str) -> float:
        first, *middle, last = phrase.split(" ")
        splits = [(first, last)]
        if middle and middle[0] in counts:
            splits = [(f"{first} {middle[0]}", last), (first, f"{middle[0]} {last}")]
        by_chance = max(counts[left] * counts[right] for left, right in splits) / total
        return log(counts[phrase] / by_chance) / log(total / counts[phrase])

    rows = ({"phrase": term, "n": count, "npmi": npmi(term)} for term, count in counts.items() if " " in term)
    return pa.Table.from_pylist(
        [row for row in rows if row["npmi"] >= limits.min_npmi][: limits.top], _SCHEMA
    )
