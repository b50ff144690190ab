import random
from collections import Counter

import pytest

import textmine_spark as tm

ROWS_PER_BATCH = "spark.sql.execution.arrow.maxRecordsPerBatch"


@pytest.mark.parametrize("rows_per_batch", [1, 3, 10_000])
def test_a_group_is_whole_however_its_parts_are_batched(spark, rows_per_batch):
    draw, words = random.Random(rows_per_batch), ["tea", "jam", "\u00e9t\u00e9", "\u8336", "oak elm"]
    kinds, levels = ["a", "A", "", None], [0.0, -0.0, 1.5, None]
    rows = [
        (number, draw.choice(kinds), draw.choice(levels), draw.choices(words, k=draw.randrange(4)))
        for number in range(150)
    ]
    rows.append((150, "without tokens", 1.0, []))
    documents = spark.createDataFrame(rows, "id long, kind string, level float, tokens array<string>")
    spark.conf.set(ROWS_PER_BATCH, rows_per_batch)
    try:
        weights = tm.tf_idf(documents.repartition(3), by=["kind", "level"]).collect()
    finally:
        spark.conf.unset(ROWS_PER_BATCH)
    expected = Counter((kind, level, term) for _, kind, level, terms in rows for term in terms)
    assert len(weights) == len(expected)
    assert {row[:3]: row.n for row in weights} == expected
