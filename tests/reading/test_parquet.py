import datetime
import decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import textmine_spark as tm


def texts_of(documents):
    return sorted(row.text for row in documents.collect())


def test_case_2_names_and_values_survive_every_step(spark, parquet, tmp_path):
    columns = {"doc.id": ["007", "7"], "body text": ["tea jam", "oak elm"], "pub.year": [1901, 1902]}
    steps = [
        "tokenize",
        {"step": "count", "by": "pub.year"},
        "tf-idf",
        "sentiment",
        {"step": "topics", "k": 2, "iterations": 5},
        {"step": "apply", "model": "topics"},
    ]
    out, names = tmp_path / "out", {"id": "doc.id", "text": "body text"}
    tm.run(spark, {"input": parquet("in.parquet", **columns), "out": out, **names, "steps": steps})
    for step in ("tokenize", "sentiment", "topics", "apply"):
        rows = tm.read_table(spark, out / step / "documents").collect()
        assert sorted((row.id, row["doc.id"], row["pub.year"]) for row in rows) == [
            ("007", "007", 1901),
            ("7", "7", 1902),
        ]
    assert {row.id for row in tm.read_table(spark, out / "tf-idf/weights").collect()} == {"007", "7"}
    assert (1901, "tea", 1, 0.5) in map(tuple, tm.read_table(spark, out / "count/counts").collect())


def test_columns_of_any_type_are_carried_unchanged(spark, parquet, tmp_path):
    file = parquet(
        "in.parquet",
        id=[1, 2],
        text=["tea jam", "oak elm"],
        when=pa.array([datetime.datetime(1500, 3, 1, 12), None], pa.timestamp("us", "UTC")),
        local=pa.array([datetime.datetime(2020, 3, 29, 2, 30), None], pa.timestamp("ms")),
        day=[datetime.date(1901, 1, 1), None],
        price=[decimal.Decimal("1.10"), None],
        nested=[{"a.b": [1, None]}, None],
        pairs=pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int8())),
        raw=[b"\xff", None],
        from_pandas=pa.array([[datetime.datetime(2020, 1, 2)], None], pa.list_(pa.timestamp("ns", "UTC"))),
        nothing=pa.nulls(2),
        **{"odd `name`": [float("inf"), -0.0]},
    )
    tm.run(spark, {"input": file, "out": tmp_path / "out", "steps": [{"step": "topics", "k": 2}]})
    given = tm.read_corpus(spark, file).drop("text").toArrow().sort_by("id")
    result = tm.read_table(spark, tmp_path / "out/topics/documents").toArrow().sort_by("id")
    assert result.select(given.column_names).to_pylist() == given.to_pylist()


def test_the_timestamps_that_pandas_writes_are_read(spark, parquet):
    moment = datetime.datetime(2020, 1, 2, 3, 4, 5)
    file = parquet("in.parquet", text=["tea"], when=pa.array([moment], pa.timestamp("ns")))
    assert tm.read_corpus(spark, file).selectExpr("cast(`when` as string)").first()[0] == str(moment)


def test_a_column_with_a_results_name_is_kept(spark):
    frame = spark.createDataFrame(
        [(1, "good", "draft", 5)], "id long, text string, Status string, score long"
    )
    row = tm.sentiment(frame).first()
    assert (row.input_Status, row.input_score, row.status, row.score) == ("draft", 5, "ok", 0.4404)


def test_a_missing_column_lists_those_that_exist(spark, parquet):
    with pytest.raises(tm.InputError, match=r"no column 'bodi'.*Did you mean 'body'\?.*'key', 'body'"):
        tm.read_corpus(spark, parquet("in.parquet", key=[1], body=["tea"]), text="bodi")


def test_column_names_match_in_any_case(spark, parquet):
    row = tm.tokenize(tm.read_corpus(spark, parquet("in.parquet", ID=[5], Text=["tea"]))).first()
    assert (row.id, row.tokens) == (5, ["tea"])


def test_text_must_be_text(spark, parquet):
    with pytest.raises(tm.InputError, match=r"holds bigint, not text.*'body'"):
        tm.read_corpus(spark, parquet("in.parquet", text=[1], body=["tea"]))


@pytest.mark.parametrize(
    ("ids", "message"),
    [(["a", "b", "a"], r"duplicates: 'a' \(2 rows\)"), (["a", None, "c"], "empty in 1 of")],
)
def test_faulty_ids_are_named(spark, parquet, ids, message):
    with pytest.raises(tm.InputError, match=message):
        tm.read_corpus(spark, parquet("in.parquet", id=ids, text=["tea"] * 3))


def test_ids_from_content_are_unique_and_ignore_row_order(spark, parquet):
    texts = ["tea", "jam", "tea", None]
    first, second = (
        {(row.id, row.text) for row in tm.read_corpus(spark, parquet(name, text=rows)).collect()}
        for name, rows in [("a.parquet", texts), ("b.parquet", texts[::-1])]
    )
    assert first == second
    assert len({identifier for identifier, _ in first}) == 4


def test_nested_folders_and_odd_names_are_read_whole(spark, parquet, tmp_path):
    for name, text in [("a.parquet", "tea"), ("x/y/b", "jam"), ("c [1] {%20}.parquet", "bun")]:
        parquet(f"lake [old]/{name}", text=[text])
    assert texts_of(tm.read_corpus(spark, tmp_path / "lake [old]")) == ["bun", "jam", "tea"]


def test_patterns_and_lists_are_read_once(spark, parquet, tmp_path):
    first, _, _ = (parquet(f"{name}.parquet", text=[name]) for name in ("a1", "a2", "b"))
    assert texts_of(tm.read_corpus(spark, [tmp_path / "a*.parquet", first])) == ["a1", "a2"]


@pytest.mark.parametrize(
    "written_values", [[1901, 1902], ["007", "7"], ["1.1", "1.10"], ["1e3", "2d", "a+b c"]]
)
def test_partition_folders_become_columns_and_keep_their_spelling(spark, parquet, tmp_path, written_values):
    for written in written_values:
        parquet(f"lake/key={written}/a.parquet", text=["tea"])
    assert {row.key for row in tm.read_corpus(spark, tmp_path / "lake").collect()} == set(written_values)


@pytest.mark.parametrize("pattern", ["", "*"])
def test_files_beside_partition_folders_are_read_too(spark, parquet, tmp_path, pattern):
    for name, text in [
        ("a", "tea"),
        ("year=1/b", "jam"),
        ("year=2/x/at=1%3A0/c", "bun"),
        ("_temporary/0/d", "oak"),
    ]:
        parquet(f"lake/{name}.parquet", text=[text])
    rows = tm.read_corpus(spark, tmp_path / "lake" / pattern).collect()
    assert {(row.text, row.year, row.at) for row in rows} == {
        ("tea", None, None),
        ("jam", 1, None),
        ("bun", 2, "1:0"),
    }


def test_shards_as_pandas_saves_them_make_one_table(spark, parquet, tmp_path):
    parquet("lake/a.parquet", text=["tea"], note=[None], year=[1901], hour=[datetime.time(9, 30)])
    parquet("lake/b.parquet", text=["jam"], note=["ripe"], year=[1902.5])
    rows = tm.tokenize(tm.read_corpus(spark, tmp_path / "lake")).select("note", "year", "hour").collect()
    assert set(rows) == {(None, 1901, "09:30:00"), ("ripe", 1902.5, None)}


def test_a_type_that_spark_lacks_is_named_with_its_file(spark, parquet):
    with pytest.raises(tm.InputError, match=r"in\.parquet.*FLOAT16"):
        tm.read_corpus(spark, parquet("in.parquet", text=["tea"], half=np.ones(1, np.float16)))


def test_bytes_must_be_utf8(spark, parquet):
    assert (
        tm.count(tm.read_corpus(spark, parquet("a.parquet", text=[b"caf\xc3\xa9"]))).first().term
        == "caf\u00e9"
    )
    with pytest.raises(tm.InputError, match="not UTF-8, in 1 of"):
        tm.read_corpus(spark, parquet("b.parquet", text=[b"caf\xe9", b"tea"]))


def test_a_column_that_only_a_later_file_has_is_read(spark, parquet, tmp_path):
    parquet("lake/a.parquet", text=["tea"])
    parquet("lake/b.parquet", text=["jam"], year=[1902])
    assert {row.year for row in tm.read_corpus(spark, tmp_path / "lake").collect()} == {None, 1902}


def test_files_that_disagree_on_a_type_are_refused(spark, parquet, tmp_path):
    parquet("lake/a.parquet", id=["a"], text=["tea"])
    parquet("lake/b.parquet", id=[2], text=["jam"])
    with pytest.raises(tm.InputError, match=r"'id' holds string in .*a\.parquet, and bigint in .*b\.parquet"):
        tm.read_corpus(spark, tmp_path / "lake")


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-20], lambda data: data[:4] + b"\xff" * 150 + data[154:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_one_corrupt_file_is_named(spark, parquet, tmp_path, damage):
    parquet("lake/good.parquet", text=["tea"])
    bad = parquet("lake/bad one.parquet", text=[f"jam {number}" for number in range(100)])
    bad.write_bytes(damage(bad.read_bytes()))
    spark.conf.set("spark.sql.files.ignoreCorruptFiles", True)
    try:
        with pytest.raises(tm.InputError, match=r"lake/bad one\.parquet"):
            tm.run(spark, {"input": tmp_path / "lake", "out": tmp_path / "out", "steps": ["count"]})
    finally:
        spark.conf.unset("spark.sql.files.ignoreCorruptFiles")


def test_files_that_are_not_read_are_named(spark, parquet, tmp_path, caplog):
    parquet("lake/a.parquet", text=["tea"])
    parquet("lake/_draft.parquet", text=["jam"])
    assert texts_of(tm.read_corpus(spark, tmp_path / "lake")) == ["tea"]
    assert "_draft.parquet" in caplog.text


def test_a_delta_table_is_not_read_as_plain_files(spark, parquet, tmp_path):
    parquet("lake/a.parquet", text=["tea"])
    (tmp_path / "lake/_delta_log").mkdir()
    for path in ("lake", "lake/*.parquet"):
        with pytest.raises(tm.InputError, match="Delta table"):
            tm.read_corpus(spark, tmp_path / path)


def test_a_corpus_without_rows_is_told_plainly(spark, tmp_path):
    pq.write_table(pa.table({"text": pa.array([], pa.string())}), file := tmp_path / "in.parquet")
    with pytest.raises(tm.InputError, match="No document has any tokens"):
        tm.run(spark, {"input": file, "out": tmp_path / "out", "steps": ["topics"]})
