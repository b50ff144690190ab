import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textmine_spark as tm
from textmine_spark.options.text import TokenizeOptions
from textmine_spark.text.rules import TextRules
from textmine_spark.text.tokenizer import split_words

RULES = TextRules.from_options(TokenizeOptions())


@pytest.fixture(scope="module")
def sentences(spark):
    draw, themes = np.random.default_rng(2), [["tea", "jam", "bun"], ["oak", "elm", "ash"]]
    rows = [(number, " ".join(draw.permutation(themes[number % 2]))) for number in range(2000)]
    return spark.createDataFrame(rows, "id long, text string")


def similarities(model, term):
    return {row.neighbour: row.similarity for row in model.neighbours(term).collect()}


@pytest.mark.parametrize(("method", "partitions"), [("cbow", 50), ("skip-gram", 5)])
def test_case_21_partitions_and_iterations_ruin_nothing(sentences, method, partitions):
    estimator = tm.Word2Vec(iterations=30, method=method)
    model = estimator.fit(sentences.repartition(partitions))
    near = similarities(model, "Tea")
    assert np.isfinite(model.matrix).all()
    assert all(-1 <= value <= 1 for value in near.values())
    assert near["jam"] > near["oak"] + 0.1
    assert model.matrix.tobytes() == estimator.fit(sentences.coalesce(1)).matrix.tobytes()


def test_a_window_ends_with_its_sentence(corpus):
    with pytest.raises(tm.InputError, match="No sentence has two"):
        tm.Word2Vec(min_count=1).fit(corpus("Tea. Jam! Bun?"))


def marked(texts):
    return split_words(pa.array(texts, pa.string()), RULES, marks_sentences=True).to_arrow().to_pylist()


def test_marks_stand_only_between_sentences_with_tokens():
    texts = ["Mr. Tea, the jam. It is. Oak elm.", None, "It is. So.", "Ash. Bun"]
    assert marked(texts) == [["mr", "tea", "jam", "", "oak", "elm"], [], [], ["ash", "", "bun"]]


@given(st.lists(st.lists(st.sampled_from(["Tea", "the", "jam.", "It.", "\n\n"])).map(" ".join)))
def test_marks_change_no_token(texts):
    plain = split_words(pa.array(texts, pa.string()), RULES).to_arrow().to_pylist()
    assert [list(filter(None, tokens)) for tokens in marked(texts)] == plain


@pytest.fixture(scope="module")
def out(spark, sentences, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    sentences.write.parquet(str(folder / "in"))
    steps = [
        {"step": "embed", "dimensions": 20, "terms": "tea,zebra", "threads": 2},
        {"step": "export", "table": "embed/vectors", "to": "word2vec"},
    ]
    tm.run(spark, {"input": folder / "in", "out": folder / "out", "steps": steps})
    return folder / "out"


def test_gensim_loads_the_export_and_finds_the_same_neighbours(spark, out, gensim):
    theirs = gensim("nearest", vectors_file=str(out / "export/embed-vectors.txt"), term="tea")
    own = tm.read_table(spark, out / "embed/neighbours").orderBy("rank").collect()
    assert [row.neighbour for row in own] == [term for term, _ in theirs]
    assert [row.similarity for row in own] == pytest.approx([value for _, value in theirs], abs=1e-5)


def test_a_documents_vector_is_its_tokens_mean(spark, corpus, out):
    vectors = {
        row.term: np.array(row.vector) for row in tm.read_table(spark, out / "embed/vectors").collect()
    }
    first, second = tm.apply(corpus("Tea, tea and oak", "zebra"), out / "embed").orderBy("id").collect()
    assert first.vector == pytest.approx((2 * vectors["tea"] + vectors["oak"]) / 3, abs=1e-6)
    assert (second.status, second.vector) == ("no_known_terms", None)
