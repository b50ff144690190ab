"""One step's result as the next one's input, with the user's own changes between."""

import datetime

import pytest
from pyspark.sql import functions as F

import textmine_spark as tm


def terms(documents, **options):
    return {row.term for row in tm.count(documents, **options).collect()}


@pytest.fixture
def titled(spark, parquet):
    return lambda **options: tm.read_corpus(
        spark, parquet("in.parquet", id=[1], text=["tea"], title=["oak"]), **options
    )


def test_stored_tokens_serve_later_steps_with_their_rules(spark, parquet, tmp_path):
    file = parquet("in.parquet", id=[1, 2], body=["der Tee the", "die Eiche"])
    tm.run(
        spark,
        {"input": file, "out": tmp_path, "text": "body", "steps": [{"step": "tokenize", "language": "de"}]},
    )
    stored = tm.read_corpus(spark, tmp_path / "tokenize/documents")
    assert tm.TfIdf().fit(stored).rules.language == "de"
    assert (
        terms(stored) == terms(stored, text="body") == terms(stored, min_length=3) == {"tee", "the", "eiche"}
    )
    assert terms(stored, language="en") == {"der", "tee", "die", "eiche"}


def test_changed_text_is_cut_again_by_the_same_rules(corpus):
    tokenized = tm.tokenize(corpus("der Tee secret"), language="de")
    redacted = tokenized.withColumn("text", F.replace("text", F.lit("secret")))
    assert terms(redacted) == terms(tm.tokenize(redacted)) == {"tee"}


def test_changed_tokens_are_used_as_they_are(corpus):
    assert terms(tm.tokenize(corpus("tea jam")).withColumn("tokens", F.array_remove("tokens", "tea"))) == {
        "jam"
    }


def test_the_choice_of_text_lasts_and_a_steps_own_choice_does_not(titled):
    assert terms(titled(text="title").withColumn("title", F.upper("title"))) == {"oak"}
    assert terms(tm.sentiment(titled(), text="title")) == {"tea"}


def test_a_model_reads_the_column_that_it_was_fitted_on_unless_told_otherwise(spark, titled):
    model = tm.TfIdf().fit(titled(text="title"))
    assert model.transform(spark.createDataFrame([("tea", "oak")], "text string, title string")).count() == 1
    assert model.transform(titled(text="text")).count() == 0


def test_ids_are_checked_once_and_again_after_a_union(titled, caplog):
    with caplog.at_level("INFO", "textmine_spark"):
        documents = tm.sentiment(tm.tokenize(titled()))
        tm.count(documents)
    assert caplog.text.count("Checking ids") == 1
    with pytest.raises(tm.InputError, match="duplicates: '1'"):
        tm.tf_idf(documents.union(documents))


def test_ids_are_checked_again_when_a_file_is_read_again(spark, parquet):
    assert tm.read_corpus(spark, parquet("in.parquet", id=[1, 2], text=["tea", "jam"])).count() == 2
    with pytest.raises(tm.InputError, match="duplicates: '1'"):
        tm.read_corpus(spark, parquet("in.parquet", id=[1, 1], text=["tea", "jam"]))


def test_a_join_that_repeats_a_column_is_told_plainly(titled):
    with pytest.raises(tm.InputError, match="Several columns are called text, title"):
        tm.count(titled().join(titled(), "id"))


def test_times_as_ids_do_not_follow_the_time_zone(spark):
    start = datetime.datetime(2023, 11, 5, tzinfo=datetime.UTC)
    rows = [(start + datetime.timedelta(hours=hour), "tea jam oak elm") for hour in range(12)]
    documents, models = spark.createDataFrame(rows, "id timestamp, text string"), []
    for zone in ("America/New_York", "Asia/Tokyo"):
        spark.conf.set("spark.sql.session.timeZone", zone)
        models.append(tm.LDA(k=2, iterations=2).fit(documents).topic_terms_table())
        spark.conf.unset("spark.sql.session.timeZone")
    assert models[0] == models[1]
