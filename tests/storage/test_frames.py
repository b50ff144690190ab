import os

import pyarrow as pa

from textmine_spark.storage.frames import fetch_in_pieces, side_by_side


def test_fetched_rows_are_whole_and_do_not_stay_in_the_jvm(spark):
    def heap_mb():
        spark._jvm.System.gc()
        runtime = spark._jvm.Runtime.getRuntime()
        return (runtime.totalMemory() - runtime.freeMemory()) >> 20

    def megabytes(batches):
        for batch in batches:
            yield batch.append_column("noise", pa.array([os.urandom(2**20) for _ in range(len(batch))]))

    before = heap_mb()
    rows = fetch_in_pieces(
        spark.range(200, numPartitions=10).mapInArrow(megabytes, "id long, noise binary"), 15
    )
    assert sorted(row.id for row in rows) == list(range(200))
    assert heap_mb() < before + 100


def test_side_by_side_pairs_rows_in_place_even_where_a_partition_is_empty(spark):
    numbers = spark.range(0, 40, numPartitions=5).where("id not between 8 and 15")
    left, right = (numbers.selectExpr(f"binary(string({value}))") for value in ("id", "id * id"))
    pairs = [(int(first), int(second)) for first, second in side_by_side(left, right).collect()]
    assert pairs == [(number, number**2) for number in [*range(8), *range(16, 40)]]
