"""Whole inputs: folders, paths, metadata, and the account of them."""

import datetime

import pytest

import textmine_spark as tm


def rows_of(documents, *names):
    return sorted(tuple(row[name] for name in names) for row in documents.collect())


def test_case_1_quoted_csv(spark, saved):
    file = saved("in.csv", 'id,text\n1,"tea, then\n""jam"""\n2,"bun\\"\n')
    assert rows_of(tm.read_corpus(spark, file), "id", "text") == [("1", 'tea, then\n"jam"'), ("2", "bun\\")]


def test_case_2_names_and_values_of_a_csv_file(spark, saved):
    file = saved("in.csv", "doc.id,body text,pub.year\n007,tea,1901\n")
    documents = tm.read_corpus(spark, file, id="doc.id", text="body text")
    assert rows_of(documents, "id", "body text", "pub.year") == [("007", "tea", 1901)]


def test_files_with_other_columns_and_types_make_one_table(spark, saved, tmp_path):
    saved("lake/day=2020-01-02/a.csv", "text,code,size\ntea,1,1\n")
    saved("lake/day=2020-01-03/b.tsv", "Size\tText\tcode\tnote\n2.5\tjam\t007\tripe\n")
    assert rows_of(tm.read_corpus(spark, tmp_path / "lake"), "day", "text", "code", "size", "note") == [
        (datetime.date(2020, 1, 2), "tea", "1", 1.0, None),
        (datetime.date(2020, 1, 3), "jam", "007", 2.5, "ripe"),
    ]


def test_a_folder_of_texts_is_accounted_for(spark, saved, tmp_path):
    saved("songs/Red/a b+%20.txt", "café\r\ntea".encode("cp1252"))
    saved("songs/1989/b.TXT", "jam".encode("utf-16"))
    for name in ("Red/empty.txt", "loose.txt", "README.txt", "cover.png"):
        saved(f"songs/{name}", "")
    out = tmp_path / "out"
    record = tm.run(
        spark,
        {
            "input": tmp_path / "songs",
            "out": out,
            "path_pattern": "songs/{album}/{song}",
            "steps": ["ingest"],
        },
    )
    assert rows_of(tm.read_corpus(spark, out / "ingest/documents"), "id", "album", "song", "text") == [
        ("1989/b.TXT", "1989", "b", "jam"),
        ("Red/a b+%20.txt", "Red", "a b+%20", "café\ntea"),
        ("Red/empty.txt", "Red", "empty", ""),
        ("loose.txt", None, None, ""),
    ]
    assert record["input"]["encodings"] == {"Red/a b+%20.txt": "windows-1252"}
    assert len(record["input"]["not_read"]) == 2
    assert record["steps"][0]["documents"] == {"read": 4, "ok": 2, "left_out": {"no_text": 2}}
    assert any("loose.txt" in notice for notice in record["notices"])


def test_the_state_of_the_union_files_are_named_with_their_encodings(spark, shared_data, caplog):
    patterns = ["{year}-{president}-{part}.txt", "{year}-{president}.txt"]
    folder = shared_data / "state_union"
    documents = tm.read_corpus(spark, folder, encoding="*nixon*=big5", path_pattern=patterns)
    assert (
        "read as big5: 1970-Nixon.txt, 1971-Nixon.txt, 1972-Nixon.txt, 1973-Nixon.txt, 1974-Nixon.txt."
        in caplog.text
    )
    assert "read as windows-1252: 1954-Eisenhower.txt." in caplog.text
    texts = dict(rows_of(documents, "id", "text"))
    assert len(texts) == 65
    assert texts["1970-Nixon.txt"] == (shared_data / "state_union/1970-Nixon.txt").read_text("big5")
    assert rows_of(documents.where("year = 1965"), "president", "part") == [("Johnson", 1), ("Johnson", 2)]


def test_metadata_is_joined_and_what_fails_to_join_is_reported(spark, saved, tmp_path, caplog):
    saved("texts/a.txt", "tea")
    saved("texts/b.txt", "jam")
    table = saved("texts/metadata.csv", "Filename;id;year\na;x;1901\nc.txt;y;1902\n")
    documents = tm.read_corpus(spark, tmp_path / "texts", metadata=table)
    assert rows_of(documents, "id", "metadata_id", "year") == [("a.txt", "x", 1901), ("b.txt", None, None)]
    assert "1 rows have no metadata, and get nulls. Among them: 'b'" in caplog.text
    assert "1 rows of the metadata match nothing. Among them: 'c'" in caplog.text


@pytest.mark.parametrize(
    ("table", "fault"),
    [("id,year\n1,1901\n1,1902\n", "several rows for one 'id': '1'"), ("id,year\n01,1\n", "No 'id'")],
)
def test_metadata_that_cannot_be_joined_is_refused(spark, saved, parquet, table, fault):
    with pytest.raises(tm.InputError, match=fault):
        tm.read_corpus(spark, parquet("in.parquet", id=[1], text=["tea"]), metadata=saved("m.csv", table))


def test_a_table_of_the_catalog(spark, corpus):
    corpus("tea", "jam").createOrReplaceTempView("drinks")
    assert rows_of(tm.read_corpus(spark, "table:drinks", where="id > 0"), "text") == [("jam",)]
    with pytest.raises(tm.InputError, match="Cannot read the table 'absent'"):
        tm.read_corpus(spark, "table:absent")


def test_files_on_another_file_system(spark, saved, tmp_path):
    saved("texts/a b.txt", "tea")
    saved("texts/empty.txt", "")
    spark.conf.set("fs.viewfs.mounttable.texts.link./data", tmp_path.as_uri())
    assert rows_of(tm.read_corpus(spark, "viewfs://texts/data/texts"), "id", "text") == [
        ("a b.txt", "tea"),
        ("empty.txt", ""),
    ]


def test_every_faulty_file_is_named(spark, saved, tmp_path):
    saved("lake/a.csv", 'text\n"tea\n')
    saved("lake/b.csv", "id,text\n1,2,3\n")
    with pytest.raises(tm.InputError, match=r"(?s)a\.csv: a quote.*b\.csv: line 2"):
        tm.read_corpus(spark, tmp_path / "lake")


def test_a_folder_of_two_formats_needs_a_choice(spark, saved, tmp_path):
    saved("lake/a.csv", "text\ntea\n")
    saved("lake/b.txt", "jam\n\nbun\n")
    with pytest.raises(tm.InputError, match="option 'format'"):
        tm.read_corpus(spark, tmp_path / "lake")
    assert rows_of(tm.read_corpus(spark, tmp_path / "lake", format="lines"), "id", "text") == [
        ("b.txt:1", "jam"),
        ("b.txt:2", ""),
        ("b.txt:3", "bun"),
    ]


def test_a_file_without_the_text_column_is_named(spark, saved, tmp_path):
    saved("in/2019.csv", "id,text\n1,tea\n")
    saved("in/2020.csv", "id,speech\n2,jam\n")
    with pytest.raises(tm.InputError, match=r"lack the column 'text', which others have: 2020\.csv"):
        tm.read_corpus(spark, tmp_path / "in")


def test_the_folder_that_ingest_wrote_is_its_corpus(spark, saved, tmp_path):
    file = saved("in.csv", "id,text\n1,tea\n2,tea\n3,\n")
    tm.run(spark, {"input": file, "out": tmp_path / "out", "drop_duplicates": True, "steps": ["ingest"]})
    assert rows_of(tm.read_corpus(spark, tmp_path / "out"), "id", "text") == [("1", "tea"), ("3", None)]
    tm.run(spark, {"input": file, "out": tmp_path / "out", "steps": ["tokenize"]})
    with pytest.raises(tm.InputError, match="several tables"):
        tm.read_corpus(spark, tmp_path / "out")


def test_dates_in_paths_and_keys_are_read_as_in_files(spark, saved, tmp_path):
    saved("in/31.01.2024/...Ready For It.txt", "tea")
    documents = tm.read_corpus(
        spark,
        tmp_path / "in",
        path_pattern="{day}/{song}.txt",
        metadata=saved("days.csv", "day,weather\n31.01.2024,rain\n"),
        metadata_key="day",
    )
    assert rows_of(documents, "day", "song", "weather") == [
        (datetime.date(2024, 1, 31), "...Ready For It", "rain")
    ]


def test_a_text_too_large_for_the_heap_is_refused_at_once(spark, tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(1900 * 10**6)
    with pytest.raises(tm.InputError, match=r"1,900 MB\. Set spark\.driver\.memory to 22g"):
        tm.read_corpus(spark, tmp_path)
