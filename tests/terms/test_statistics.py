"""Traces, distinctive terms, pairs, the matrix, phrases and stop words."""

import datetime
from collections import Counter
from itertools import combinations
from math import log, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyspark.ml.feature import IDF
from pyspark.ml.linalg import SparseVector

import textmine_spark as tm
from textmine_spark.kernels.pairs import count_pairs


@pytest.fixture
def songs(spark):
    rows = [
        ("Red", 2012, "2012-10-22", "love loved tea"),
        ("Debut", 2006, "2006-10-24", "tea"),
        ("Folk", 2020, "2012-11-01", "love jam"),
    ]
    frame = spark.createDataFrame(rows, "album string, year int, day string, text string")
    return frame.withColumn("day", frame.day.cast("date"))


def test_counts_have_their_share_of_the_group(songs):
    assert ("tea", 2, 2 / 6) in map(tuple, tm.count(songs).collect())
    assert ("Red", "tea", 1, 1 / 3) in map(tuple, tm.count(songs, by="album").collect())


@pytest.mark.parametrize("order", ["year", "debut,Red"])
def test_chosen_words_are_traced_in_the_users_order(songs, order):
    traced = tm.count(songs, by="album", terms="tea,Loves", order=order, stems=True)
    assert list(map(tuple, traced.collect())) == [
        ("Debut", "tea", 1, 1, 1), ("Debut", "love", 0, 0, 1),
        ("Red", "tea", 1, 1 / 3, 2), ("Red", "love", 2, 2 / 3, 2),
        ("Folk", "tea", 0, 0, 3), ("Folk", "love", 1, 1 / 2, 3),
    ]  # fmt: skip


def test_dates_and_years_are_grouped_into_periods(songs):
    def trace(by, period):
        return [(row[0], row.n) for row in tm.count(songs, by=by, period=period, terms="love").collect()]

    assert trace("day", "quarter") == [(datetime.date(2006, 10, 1), 0), (datetime.date(2012, 10, 1), 2)]
    assert trace("year", "decade") == [(2000, 0), (2010, 1), (2020, 1)]
    with pytest.raises(tm.InputError, match="'album' holds string, such as 'Red', so it has no month"):
        trace("album", "month")
    with pytest.raises(tm.InputError, match="such as '20120000', so it has no year"):
        tm.count(songs.withColumn("day", songs.year * 10_000), by="day", period="year")


@pytest.mark.parametrize("term", ["not", "green tea"])
def test_a_word_that_can_be_no_token_is_not_traced_as_zeros(songs, term):
    with pytest.raises(tm.SettingsError, match=f"no token can be '{term}'"):
        tm.count(songs, terms=term)


def test_log_odds_by_hand(corpus):
    rows = tm.distinctive(corpus("tea tea tea jam", "tea jam jam bun"), by="id", prior=4).collect()
    tea = next(row for row in rows if (row.id, row.term) == (0, "tea"))
    # Tea is half of the corpus, so each side starts with 2 of it among 4.
    assert tea.log_odds == pytest.approx(log(5 / 3) - log(3 / 5))
    assert tea.z == pytest.approx(tea.log_odds / sqrt(1 / 5 + 1 / 3))
    assert (tea.tf_idf, tea.z_rank) == (0, 1)
    assert [row.term for row in rows if (row.id, row.tf_idf_rank) == (1, 1)] == ["bun"]


@given(st.lists(st.lists(st.integers(-1, 5))), st.integers(2, 8), st.integers(1, 6))
def test_windows_are_counted_as_by_a_plain_loop(documents, width, rows):
    windows = [
        set(one[at : at + width]) for one in documents if one for at in range(max(len(one) - width + 1, 1))
    ]
    expected = np.zeros((6, 6), np.int64)
    for window in windows:
        for pair in combinations(sorted(window - {-1}), 2):
            expected[pair] += 1
    pairs, singles = np.zeros((rows, 6), np.int64), np.zeros(6, np.int64)
    codes = np.array([code for one in documents for code in one], np.int32)
    assert count_pairs(codes, np.cumsum([0, *map(len, documents)]), width, pairs, singles) == len(windows)
    assert pairs.tolist() == expected[:rows].tolist()
    assert singles.tolist() == [sum(code in window for window in windows) for code in range(6)]


def test_partners_are_ranked_for_each_chosen_word(corpus):
    documents = corpus("tea jam", "tea jam bun", "bun oak", "oak", "the")
    rows = tm.pairs(documents, terms="tea,bun").orderBy("term_a", "rank").collect()
    assert [(row.term_a, row.term_b, row.n, row.phi, row.npmi) for row in rows] == [
        ("bun", "jam", 1, 0, 0), ("bun", "oak", 1, 0, 0), ("bun", "tea", 1, 0, 0),
        ("tea", "jam", 2, 1, 1), ("tea", "bun", 1, 0, 0),
    ]  # fmt: skip
    near = tm.pairs(corpus("tea jam bun oak"), window=2)
    assert sorted((row.term_a, row.term_b) for row in near.collect()) == [
        ("bun", "jam"),
        ("bun", "oak"),
        ("jam", "tea"),
    ]


def test_austens_phi_equals_a_direct_computation(spark, shared_data, tmp_path):
    lines = tm.read_corpus(spark, shared_data / "austen.parquet").where("book like 'Pride%'")
    lines.selectExpr("id", "text", "line_number div 10 section").write.parquet(str(tmp_path / "in"))
    step = {"step": "pairs", "by": "section", "max_terms": 1500}
    tm.run(spark, {"input": tmp_path / "in", "out": tmp_path / "out", "steps": [step]})
    pairs = tm.read_table(spark, tmp_path / "out/pairs/pairs").toArrow().to_pydict()
    tokenized = tm.tokenize(tm.read_corpus(spark, tmp_path / "in")).collect()
    place = {term: number for number, term in enumerate({*pairs["term_a"], *pairs["term_b"]})}
    sections = {
        section: number for number, section in enumerate({row.section for row in tokenized if row.tokens})
    }
    holds = np.zeros((len(place), len(sections)))
    for row in tokenized:
        for token in set(row.tokens) & place.keys():
            holds[place[token], sections[row.section]] = 1
    cells = tuple([place[term] for term in pairs[side]] for side in ("term_a", "term_b"))
    assert len(pairs["n"]) == np.count_nonzero(np.triu(holds @ holds.T, 1))
    np.testing.assert_array_equal(pairs["n"], (holds @ holds.T)[cells])
    np.testing.assert_allclose(pairs["phi"], np.corrcoef(holds)[cells], atol=1e-12)


def test_sir_thomas_occurs_266_times_within_austens_lines(spark, shared_data):
    lines = tm.read_corpus(spark, shared_data / "austen.parquet")
    assert tm.count(lines, verbatim=True, stop_words="none", ngrams=2, terms="Sir Thomas").first().n == 266


def test_the_matrix_feeds_spark_ml(spark, parquet, tmp_path):
    file = parquet("in.parquet", id=[1, 2, 3], text=["jam tea tea", "oak tea", None])
    tm.run(spark, {"input": file, "out": tmp_path, "steps": [{"step": "matrix", "max_terms": 2}]})
    vectors = tm.read_table(spark, tmp_path / "matrix/documents").orderBy("id")
    assert [row.features for row in vectors.collect()] == [
        SparseVector(2, cells) for cells in ({0: 2, 1: 1}, {0: 1}, {})
    ]
    assert [row.term for row in tm.read_table(spark, tmp_path / "matrix/vocabulary").collect()] == [
        "tea",
        "jam",
    ]
    assert IDF(inputCol="features").fit(vectors).docFreq == [2, 1]


def test_frequent_phrases_are_found_joined_and_kept_by_a_model(corpus):
    documents = corpus(*(f"New York, w{number}. House of Commons x{number} new" for number in range(10)))
    found = {row.phrase: (row.n, row.npmi) for row in tm.phrases(documents).collect()}
    assert found == {
        "house of commons": (10, 1),
        "new york": (10, pytest.approx(log(70 * 10 / (20 * 10)) / log(7))),
    }
    model = tm.TfIdf(phrases="auto").fit(documents)
    assert [row.term for row in model.transform(corpus("the House of Commons")).collect()] == [
        "house_of_commons"
    ]


def test_stop_words_are_suggested(spark, shared_data):
    lines = tm.read_corpus(spark, shared_data / "austen.parquet")
    rows = tm.stop_words(lines, by="book", top=5).collect()
    assert {"mr", "mrs"} <= {row.term for row in rows if row.reason == "widespread"}
    names = {row.term: row.work for row in rows if row.reason == "name"}
    assert (names["elinor"], names["emma"]) == ("Sense & Sensibility", "Emma")
    assert "jane" not in names
    assert set(Counter(names.values()).values()) == {5}
