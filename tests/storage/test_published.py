import json
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql.types import StructType

import textmine_spark as tm
from textmine_spark.storage.computed import Computed
from textmine_spark.storage.paths import HadoopPath, shown
from textmine_spark.storage.published import publish, staging_in, write_staged


def put(folder, value):
    with staging_in(folder) as staged:
        write_staged(pa.table({"value": [value]}), staged)
        publish(staged, folder)


def test_a_publish_cut_off_at_any_point_leaves_one_whole_result(spark, tmp_path, monkeypatch):
    folder = HadoopPath.of(spark, tmp_path)
    for cut in range(20):
        put(folder, "old")
        assert pq.read_table(tmp_path)["value"].to_pylist() == ["old"]
        calls = count()
        with monkeypatch.context() as patch:
            for name in ("delete", "move_to", "writing"):

                def dying(*arguments, original=getattr(HadoopPath, name), calls=calls, cut=cut, **options):  # noqa: B008
                    if next(calls) >= cut:
                        raise KeyboardInterrupt
                    return original(*arguments, **options)

                patch.setattr(HadoopPath, name, dying)
            try:
                put(folder, "new")
                break
            except KeyboardInterrupt:
                pass
        values = [row.value for row in tm.read_table(spark, tmp_path).collect()]
        assert values in (["old"], ["new"])
        if (tmp_path / "_SUCCESS").exists():
            assert pq.read_table(tmp_path)["value"].to_pylist() == values
    assert 5 < cut < 19


def test_another_file_system_serves_input_and_output(spark, parquet, tmp_path):
    parquet("in/a.parquet", text=["tea jam", "oak"])
    spark.conf.set("fs.viewfs.mounttable.lake.link./data", tmp_path.as_uri())
    steps = [{"step": "topics", "k": 2}]
    tm.run(spark, {"input": "viewfs://lake/data/in", "out": "viewfs://lake/data/out", "steps": steps})
    assert tm.load_model(spark, "viewfs://lake/data/out/topics/model").vocabulary == ["jam", "oak", "tea"]
    assert pq.read_table(tmp_path / "out/topics/documents").num_rows == 2


@pytest.mark.parametrize("rows", [0, 1, 3_000_000])
def test_a_table_that_python_encodes_reads_back_whole(spark, tmp_path, rows):
    schema = StructType().add("n", "long").add("noise", "double")

    def compute(batches):
        for batch in batches:
            yield pa.record_batch([batch["id"], np.sin(batch["id"].to_numpy())], schema.names)

    source = spark.range(rows, numPartitions=1 + (rows == 1))
    table = Computed(
        schema, lambda finish, layout: source.mapInArrow(lambda some: finish(compute(some)), layout)
    )
    folder = HadoopPath.of(spark, tmp_path)
    with staging_in(folder) as staging:
        write_staged(table, staging / "table")
        publish(staging / "table", folder)
    stored = pq.read_table(tmp_path).sort_by("n")
    assert np.array_equal(stored["noise"].to_numpy(), np.sin(np.arange(rows)))
    assert (tm.read_table(spark, tmp_path).schema, tm.read_table(spark, tmp_path).count()) == (schema, rows)


def test_a_later_format_is_refused(spark, corpus, tmp_path):
    tm.TfIdf().fit(corpus("tea", "jam")).save(str(tmp_path))
    manifest = json.loads((file := tmp_path / "_manifest-1.json").read_text())
    manifest["model"]["format"] += 1
    file.write_text(json.dumps(manifest))
    with pytest.raises(tm.InputError, match="Upgrade"):
        tm.load_model(spark, tmp_path)


def test_saving_a_model_never_deletes_the_users_files(corpus, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(tm.InputError, match=r"thesis\.txt"):
        tm.TfIdf().fit(corpus("tea", "jam")).write().overwrite().save(str(tmp_path))
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_passwords_stay_out_of_messages_and_records():
    assert shown("s3a://key:secret@bucket/lake?sig=secret") == "s3a://bucket/lake"
