import pytest
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import textmine_spark as tm


def test_the_default_mends_typography_and_leaves_blank_text_unscored(corpus):
    rows = tm.sentiment(corpus("The soup isn\u2019t good", None, " ")).orderBy("id").collect()
    assert [(row.status, row.score) for row in rows] == [
        ("ok", -0.3412),
        ("no_text", None),
        ("no_text", None),
    ]


def test_exact_gives_vader_sentiments_numbers(corpus):
    texts = ["The soup isn\u2019t good", "VERY good, but bad!! \U0001f601", ""]
    rows = tm.sentiment(corpus(*texts), exact=True).orderBy("id").collect()
    found = [
        {"compound": row.score, "pos": row.positive, "neu": row.neutral, "neg": row.negative} for row in rows
    ]
    assert found == list(map(SentimentIntensityAnalyzer().polarity_scores, texts))


def test_steps_chain_and_stop_words_still_negate(corpus):
    assert tm.sentiment(tm.tokenize(corpus("The soup is not good"))).first().score == -0.3412


def test_tokens_are_refused(spark):
    with pytest.raises(tm.InputError, match="needs text"):
        tm.sentiment(spark.createDataFrame([(["good"],)], "tokens array<string>"))


def test_the_users_own_tokens_column_is_kept(spark, parquet, tmp_path):
    tm.run(
        spark,
        {"input": parquet("in.parquet", text=["good"], tokens=[17]), "out": tmp_path, "steps": ["sentiment"]},
    )
    assert tm.read_table(spark, tmp_path / "sentiment/documents").first().input_tokens == 17
