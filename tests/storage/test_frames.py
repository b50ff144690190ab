import os

import pyarrow as pa

from textmine_spark.storage.frames import fetch_in_pieces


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
