import math
from collections import Counter

import numpy as np
import pytest
from pyspark.ml.feature import IDF, CountVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer

import textmine_spark as tm
from tests.samples import planted
from textmine_spark.corpus.units import sum_counts

TIDYTEXT = {"verbatim": True, "stop_words": "none"}


@pytest.fixture
def groups(spark):
    return spark.createDataFrame(
        [("A", "tea jam"), ("A", "tea"), ("B", "tea bun")], "group string, text string"
    )


@pytest.fixture(scope="module")
def austen(spark, shared_data):
    return tm.read_corpus(spark, shared_data / "austen.parquet")


@pytest.fixture(scope="module")
def drawn(spark):
    tokens = [*planted(60, 15, [0.5] * 3, 80)[0], []]
    return tokens, spark.createDataFrame(
        list(enumerate(tokens)), "id long, tokens array<string>"
    ).repartition(3)


def weights(table, unit="id"):
    return {(row[unit], row.term): row.tf_idf for row in table.collect()}


def test_case_5_accents_count_as_one_word(corpus):
    assert tm.count(corpus("caf\u00e9 cafe\u0301 CAF\u00c9")).collect() == [("caf\u00e9", 3, 1)]


def test_case_8_groups_are_the_documents(groups):
    expected = {("A", "tea"): 0, ("A", "jam"): 0.2310, ("B", "tea"): 0, ("B", "bun"): 0.3466}
    assert weights(tm.tf_idf(groups, by="group"), "group") == pytest.approx(expected, abs=5e-5)


def test_case_8_one_group_gives_zeros_and_says_why(groups, caplog):
    assert set(weights(tm.tf_idf(groups.where("group = 'A'"), by="group"), "group").values()) == {0}
    assert "only one group" in caplog.text


def test_base_10(groups):
    found = weights(tm.tf_idf(groups, by="group", formula="base10"), "group")
    assert found["B", "bun"] == pytest.approx(math.log10(2) / 2)


@pytest.mark.parametrize("partitions", [1, 7])
@pytest.mark.parametrize("texts", [("yak elm", "oak ash"), ("oak ash", "yak elm")])
def test_case_9_ties_break_by_term(corpus, texts, partitions):
    assert tm.TfIdf(max_terms=2).fit(corpus(*texts).repartition(partitions)).vocabulary == ["ash", "elm"]


def test_case_15_counts_are_64_bit(spark, corpus):
    partial = spark.createDataFrame([("tea", 2_000_000_000), ("tea", 1_270_000_000)], "term string, n int")
    assert sum_counts(partial).collect() == [("tea", 3_270_000_000)]
    assert dict(tm.count(corpus("tea")).dtypes)["n"] == "bigint"


@pytest.mark.parametrize(
    ("limits", "kept"),
    [
        ({"min_docs": 2}, ["tea", "jam"]),
        ({"max_docs": 2}, ["jam", "bun"]),
        ({"min_doc_share": 0.5, "max_doc_share": 0.9}, ["jam"]),
    ],
)
def test_vocabulary_limits(corpus, limits, kept):
    assert tm.TfIdf(**limits).fit(corpus("tea jam bun", "tea jam", "tea", "tea")).vocabulary == kept


def test_counts_by_several_columns_keep_null_groups(spark):
    rows = [("a", 1, "tea tea"), ("a", None, "tea"), (None, 1, "jam"), ("a", 1, "tea")]
    counted = tm.count(spark.createDataFrame(rows, "n string, part int, text string"), by=["n", "part"])
    assert counted.columns == ["input_n", "part", "term", "n", "share"]
    assert set(counted.collect()) == {("a", 1, "tea", 3, 1), ("a", None, "tea", 1, 1), (None, 1, "jam", 1, 1)}


def test_counts_equal_pythons(drawn):
    tokens, documents = drawn
    expected = Counter((number, term) for number, terms in enumerate(tokens) for term in terms)
    assert {(row.id, row.term): row.n for row in tm.count(documents, by="id").collect()} == expected


def test_the_sklearn_formula_equals_scikit_learn(drawn):
    tokens, documents = drawn
    peer = TfidfVectorizer(analyzer=list, min_df=3)
    matrix, terms = peer.fit_transform(tokens).todok(), peer.get_feature_names_out()
    expected = {(row, terms[column]): value for (row, column), value in matrix.items()}
    assert weights(tm.tf_idf(documents, formula="sklearn", min_docs=3)) == pytest.approx(expected)


def test_the_spark_formula_equals_spark_ml(drawn):
    _, documents = drawn
    counter = CountVectorizer(inputCol="tokens", outputCol="n").fit(documents)
    counted, terms = counter.transform(documents), counter.vocabulary
    rows = IDF(inputCol="n", outputCol="w").fit(counted).transform(counted).collect()
    expected = {(row.id, terms[column]): row.w[int(column)] for row in rows for column in row.w.indices}
    assert weights(tm.tf_idf(documents, formula="spark")) == pytest.approx(expected)


def test_a_saved_model_weighs_new_documents_by_the_old_idf(corpus, tmp_path):
    tm.TfIdf().fit(corpus("tea jam", "tea bun")).save(str(tmp_path / "model"))
    found = weights(tm.apply(corpus("JAM zebra zebra jam"), tmp_path / "model"))
    assert found == pytest.approx({(0, "jam"): np.log(2) / 2})


def test_austen_has_tidytexts_tokens(austen):
    by_book = dict(tm.count(austen, by="book", **TIDYTEXT).groupBy("book").sum("n").collect())
    assert (sum(by_book.values()), by_book["Emma"]) == (725_055, 160_996)


def test_austen_has_tidytexts_commonest_words(austen, shared_data):
    counted = tm.count(austen, verbatim=True, stop_words=shared_data / "lexicons/tidytext_stop_words.csv")
    top = counted.orderBy("n", ascending=False).select("term", "n").take(3)
    assert top == [("miss", 1855), ("time", 1337), ("fanny", 862)]


def test_austen_has_tidytexts_tf_idf(austen):
    top = tm.tf_idf(austen, by="book", **TIDYTEXT).orderBy("tf_idf", ascending=False).take(2)
    assert [(row.term, round(row.tf_idf, 5)) for row in top] == [("elinor", 0.00931), ("marianne", 0.00735)]
    assert top[0].n == 623
