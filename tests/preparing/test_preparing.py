import re

import pytest

import textmine_spark as tm


def texts_by_id(documents):
    return {row.id: row.text for row in documents.collect()}


def test_rules_clean_in_order_and_are_counted_before_duplicates_go(spark, parquet, tmp_path):
    texts = ["Song Lyrics\r\n[Chorus]\ntea [Verse 1]12Embed", "Other\n\ntea ", None, None, "x\nÉté"]
    step = {
        "step": "ingest",
        "remove": [r"\A.*\n", r"\[.*?\]", r"\d*Embed$", r"^É\w+"],
        "drop_duplicates": True,
    }
    record = tm.run(
        spark, {"input": parquet("in.parquet", id=range(5), text=texts), "out": tmp_path, "steps": [step]}
    )
    assert texts_by_id(tm.read_table(spark, tmp_path / "ingest/documents")) == {
        0: "\ntea ",
        2: None,
        3: None,
        4: "",
    }
    facts = record["steps"][0]["prepared"]
    assert [(rule["matches"], rule["documents"]) for rule in facts["removed"]] == [
        (3, 3),
        (2, 1),
        (1, 1),
        (1, 1),
    ]
    assert list(map(tuple, tm.read_table(spark, tmp_path / "ingest/duplicates").collect())) == [(1, 0)]


@pytest.mark.parametrize(
    ("pattern", "fault"), [("(tea", "'(tea' is not a valid"), ("[Chorus]", r"\[Chorus\]")]
)
def test_a_bad_pattern_is_named_before_the_input_is_opened(textmine, tmp_path, pattern, fault):
    status, told = textmine("count", "absent", "--remove", pattern, "--out", tmp_path)
    assert status == 2
    assert fault in told


def test_a_model_cleans_new_documents_as_its_own_were(corpus, tmp_path):
    tm.TfIdf().fit(tm.prepare(corpus("[oak] tea", "oak"), remove=r"\[.*?\]")).save(str(tmp_path / "model"))
    for new in (corpus("[oak] tea"), tm.tokenize(corpus("[oak] tea"))):
        assert [row.term for row in tm.apply(new, tmp_path / "model").collect()] == ["tea"]


def test_tokens_of_the_old_text_give_way_but_their_rules_stay(corpus):
    cleaned = tm.prepare(tm.tokenize(corpus("der Tee secret"), language="de"), remove="secret")
    assert [row.term for row in tm.count(cleaned).collect()] == ["tee"]


@pytest.mark.parametrize(
    ("condition", "fault"),
    [("yeer > 1", "The columns are: id, text"), ("id >", "Syntax"), ("id > 5", "None of the 1 rows")],
)
def test_a_faulty_condition_is_told_plainly(corpus, condition, fault):
    with pytest.raises(tm.TextmineError, match=fault):
        tm.prepare(corpus("tea"), where=condition)


def test_rows_are_joined_in_the_order_of_their_files(spark, saved, tmp_path, caplog):
    saved("lines/10.csv", "book,year,speaker,text\nA,1901,x,five\n")
    saved("lines/2.csv", "book,year,speaker,text\nA,1901,x,zero\nB,1902,x,oak\nA,1901,y,one\nA,1901,y,a\n")
    documents = tm.read_corpus(spark, tmp_path / "lines", join_by="book")
    assert sorted(map(tuple, documents.collect())) == [
        ("A", "A", 1901, "zero\none\na\nfive"),
        ("B", "B", 1902, "oak"),
    ]
    assert "are dropped: speaker" in caplog.text


def test_a_dataframe_needs_a_column_for_its_order(spark):
    rows = spark.createDataFrame([("A", 2, "jam"), ("A", 1, "tea")], "book string, line int, text string")
    assert texts_by_id(tm.prepare(rows, join_by="book", order_by="line")) == {"A": "tea\njam"}
    with pytest.raises(tm.InputError, match="order_by"):
        tm.prepare(rows, join_by="book")


def test_a_piece_keeps_its_works_id_metadata_and_position(spark):
    works = spark.createDataFrame([(7, 1901, "Tea. Jam."), (8, 1902, None)], "id long, year int, text string")
    assert sorted(map(tuple, tm.prepare(works, split_into="sentences").collect())) == [
        ("7#1", 7, 1, 2, 1901, "Tea."),
        ("7#2", 7, 2, 2, 1901, "Jam."),
        ("8#1", 8, 1, 1, 1902, None),
    ]


def test_steps_override_the_pipelines_preparation(spark, parquet, tmp_path):
    steps = ["ingest", {"step": "ingest", "name": "whole", "split_into": "none", "where": None}]
    file = parquet("in.parquet", id=[1, 2], text=["Tea. Jam. Bun.", "Oak."])
    record = tm.run(
        spark, {"input": file, "out": tmp_path, "split_into": "sentences", "where": "id = 1", "steps": steps}
    )
    assert [step["documents"]["read"] for step in record["steps"]] == [3, 2]


def test_austens_lines_become_her_chapters(spark, shared_data):
    chapters = tm.read_corpus(spark, shared_data / "austen.parquet", join_by="book", split_into="chapters")
    counts = chapters.where("position > 0").groupBy("book").count().collect()
    assert sorted(row["count"] for row in counts) == [24, 31, 48, 50, 55, 61]


def test_the_spanish_novels_become_lemmatised_segments_in_one_command(spark, textmine, shared_data, tmp_path):
    folder = shared_data / "spanish_novels"
    flags = [
        "--metadata",
        folder / "metadata.csv",
        "--split-into",
        "segments",
        "--language",
        "es",
        "--lemmas",
    ]
    assert textmine("tokenize", folder, *flags, "--out", tmp_path)[0] == 0
    segments = tm.read_table(spark, tmp_path / "tokenize/documents").orderBy("position").toArrow().to_pylist()
    for file in folder.glob("*.txt"):
        own = [segment for segment in segments if segment["work_id"] == file.name]
        assert " ".join(segment["text"] for segment in own).split() == file.read_text("utf-8").split()
        assert {segment["author"] for segment in own} == {file.name.partition("_")[0]}
    sizes = sorted(len(re.findall(r"\w+", segment["text"])) for segment in segments)
    assert 500 < sizes[0] < 850 < sizes[len(sizes) // 10] < sizes[-len(sizes) // 10] < 1150
    tokens = [token for segment in segments for token in segment["tokens"]]
    assert tokens.count("decir") > 3000
    assert not {"dijo", "ojos", "mujeres"} & set(tokens)


def test_empty_cells_are_the_blank_lines_of_joined_rows(spark, saved):
    file = saved("in.csv", "book,text\nA,tea and\nA,jam\nA,\nA,bun\n")
    documents = tm.read_corpus(spark, file, join_by="book", split_into="paragraphs")
    assert texts_by_id(documents) == {"A#1": "tea and\njam", "A#2": "bun"}


def test_a_record_that_was_harvested_twice_is_a_duplicate(spark, saved, caplog):
    file = saved("in.csv", "id,text,likes\n1,tea,5\n1,tea,3\n2,jam,1\n")
    rows = tm.read_corpus(spark, file, drop_duplicates=True).collect()
    assert sorted(map(tuple, rows)) == [("1", "tea", 3), ("2", "jam", 1)]
    assert "Dropped 1 rows that repeat another's id and text" in caplog.text
    with pytest.raises(tm.InputError, match="has duplicates: '1'"):
        tm.read_corpus(spark, saved("other.csv", "id,text\n1,tea\n1,jam\n"), drop_duplicates=True)


def test_verse_splits_into_lines(corpus):
    assert texts_by_id(tm.prepare(corpus("tea. And\r\n\n \n jam\n"), split_into="lines")) == {
        "0#1": "tea. And",
        "0#2": "jam",
    }
