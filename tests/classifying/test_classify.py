import json

import numpy as np
import pytest
from pyspark.ml import Pipeline, PipelineModel
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer

import textmine_spark as tm

WORDS = {"tea": ["tea", "jam", "bun", "the", "and"], "oak": ["oak", "elm", "ash", "the", "and"]}
SCHEMA = "id long, text string, kind string"


def rows_of(count):
    """Each document also has a word of its own."""
    draw = np.random.default_rng(5)
    kinds = ["oak" if number % 4 == 0 else "tea" for number in range(1, count + 1)]
    return [(n, f"{' '.join(draw.choice(WORDS[kind], 12))} own{n}", kind) for n, kind in enumerate(kinds, 1)]


def values_of(tables):
    return {row.metric: row.value for row in tables["metrics"].collect()}


def test_case_20_a_split_is_stable_and_leaks_nothing(spark):
    rows = rows_of(100)
    sides = []
    for partitions in (1, 7):
        documents = spark.createDataFrame(rows, SCHEMA).repartition(partitions)
        tables, model = tm.classify(documents, label="kind", test_share=0.2, seed=7, stems=False)
        sides.append(sorted((row.id, row.side) for row in tables["split"].collect()))
    assert sides[0] == sides[1]
    assert [number for number, _ in sides[0]] == list(range(1, 101))
    test = {number for number, side in sides[0] if side == "test"}
    assert (len(test), sum(number % 4 == 0 for number in test)) == (20, 5)
    assert {row.id for row in tables["predictions"].collect()} == test
    peer = TfidfVectorizer(ngram_range=(1, 2)).fit(text for number, text, _ in rows if number not in test)
    assert dict(zip(model.vocabulary, model.terms["idf"].to_pylist(), strict=True)) == pytest.approx(
        dict(zip(peer.get_feature_names_out(), peer.idf_, strict=True))
    )


@pytest.mark.parametrize("method", ["linear", "naive-bayes", "tree"])
def test_a_saved_classifier_codes_raw_text(spark, corpus, tmp_path, method):
    documents = spark.createDataFrame(rows_of(60), SCHEMA)
    Pipeline(stages=[tm.Classifier(label="kind", method=method, ngrams=1)]).fit(documents).save(
        str(tmp_path / "m")
    )
    loaded = PipelineModel.load(str(tmp_path / "m"))
    coded = (
        loaded.transform(corpus("Oak, ELM and ash!", "tea jam bun", "zebra", None)).orderBy("id").collect()
    )
    assert [(row.status, row.predicted) for row in coded] == [
        ("ok", "oak"),
        ("ok", "tea"),
        ("no_known_terms", None),
        ("no_text", None),
    ]
    assert sum(coded[0].probabilities) == pytest.approx(1)
    assert coded[0].probability == coded[0].probabilities[0]
    assert all(row.term in WORDS[row.label][:3] for row in loaded.stages[0].telling_terms(1).collect())


def test_odd_labels_get_a_plain_account(spark, saved, textmine, tmp_path):
    lines = [f"{n},{text},{kind},{'Test' if n > 30 else 'TRAIN'}" for n, text, kind in rows_of(40)]
    lines += [
        "41,tea jam, Tea ,train",
        "42,cat dog,cat,train",
        "43,tea eel,eel,test",
        "44,oak elm,NA,",
        "45,,tea,test",
    ]
    file = saved("in.csv", "\n".join(["id,text,kind,side", *lines, "46,zebra,oak,test"]))
    status, told = textmine(
        "classify", file, "--label", "kind", "--split", "side", "--no-stems", "--out", tmp_path / "out"
    )
    assert status == 0
    for words in ("'Tea' as 'tea'", "hard to learn: 'cat'", "count as errors: 'eel'", "accuracy 0.9091"):
        assert words in told
    (step,) = json.loads((tmp_path / "out/run.json").read_text())["steps"]
    assert step["documents"] == {"read": 46, "ok": 44, "left_out": {"no_text": 1, "no_known_terms": 1}}
    coded = {
        int(row.id): row for row in tm.read_table(spark, tmp_path / "out/classify/predictions").collect()
    }
    assert (coded[44].label, coded[44].predicted, coded[43].label, coded[43].predicted) == (
        None,
        "oak",
        "eel",
        "tea",
    )
    assert textmine("apply", file, "--model", tmp_path / "out/classify", "--out", tmp_path / "out")[0] == 0
    again = tm.read_table(spark, tmp_path / "out/apply/documents").where("id = 43").first()
    assert again.probabilities == pytest.approx(coded[43].probabilities, abs=1e-5)


@pytest.mark.parametrize(
    ("labels", "options", "told"),
    [
        ([None, " "], {}, "holds no labels"),
        (["a", "A"], {}, "needs two labels"),
        (["a", "b"], {"folds": 3}, "too few for 3 folds"),
        (["a", "b"], {"split": "kind"}, "may hold train, test or nothing"),
        (["a", "b"], {"folds": 2, "test_share": 0.5}, "only one of"),
    ],
)
def test_what_cannot_be_learnt_is_named(spark, labels, options, told):
    documents = spark.createDataFrame([(n, "some words", label) for n, label in enumerate(labels)], SCHEMA)
    with pytest.raises(tm.TextmineError, match=told):
        tm.classify(documents, label="kind", **options)


def test_folds_give_means_and_standard_errors_and_numbers_stay_numbers(spark):
    rows = [(n, text, int((kind == "oak") != (n % 7 == 0))) for n, text, kind in rows_of(60)]
    tables, _ = tm.classify(
        spark.createDataFrame(rows, "id long, text string, code int"), label="code", folds=4
    )
    coded = tables["predictions"].join(tables["split"].drop("label"), "id").toPandas()
    right = (coded.label == coded.predicted).groupby(coded.fold).mean()
    accuracy = tables["metrics"].where("metric = 'accuracy'").first()
    assert (len(coded), dict(tables["predictions"].dtypes)["predicted"]) == (60, "int")
    assert (accuracy.value, accuracy.std_error) == pytest.approx((right.mean(), right.sem()))


@pytest.mark.parametrize(
    ("balance", "predicted"), [("none", "tea"), ("weights", "oak"), ("downsample", "oak")]
)
def test_balance_gives_a_rare_label_its_due(spark, corpus, balance, predicted):
    # `moss` is in all 20 documents of the rare label, and in 40 of the other's 400.
    kinds = [("moss", "oak")] * 20 + [("moss", "tea")] * 40 + [("jam", "tea")] * 360
    documents = spark.createDataFrame([(n, *row) for n, row in enumerate(kinds)], SCHEMA)
    model = tm.Classifier(label="kind", balance=balance).fit(documents)
    assert model.transform(corpus("moss")).first().predicted == predicted


def test_topic_shares_serve_as_features(spark, corpus, parquet, tmp_path):
    ids, texts, kinds = zip(*rows_of(80), strict=True)
    steps = [
        {"step": "topics", "k": 2, "min_docs": 2},
        {"step": "classify", "label": "kind", "model": "topics"},
    ]
    tm.run(
        spark,
        {
            "input": parquet("in.parquet", id=ids, text=texts, kind=kinds),
            "out": tmp_path / "o",
            "steps": steps,
        },
    )
    assert tm.read_table(spark, tmp_path / "o/classify/metrics").first().value == 1
    assert "elm" in tm.read_table(spark, tmp_path / "o/classify/terms").where("label = 'oak'").first().term
    coded = tm.apply(corpus("elm ash elm oak", "tea jam bun tea", "zebra"), tmp_path / "o/classify")
    assert [row.predicted for row in coded.orderBy("id").collect()] == ["oak", "tea", None]


def test_bills_are_coded_well_and_the_scores_are_scikit_learns(spark, shared_data):
    tables, model = tm.classify(tm.read_corpus(spark, shared_data / "uscongress.parquet"), label="label")
    coded, own = tables["predictions"].where("status = 'ok'").toPandas(), values_of(tables)
    chances = np.stack(coded.probabilities)
    assert own["accuracy"] == pytest.approx(metrics.accuracy_score(coded.label, coded.predicted))
    assert own["macro_f1"] == pytest.approx(metrics.f1_score(coded.label, coded.predicted, average="macro"))
    assert own["auc"] == pytest.approx(metrics.roc_auc_score(coded.label, chances, multi_class="ovo"))
    assert own["accuracy"] > 0.77
    assert coded.probability.mean() == pytest.approx(own["accuracy"], abs=0.04)
    classes = tables["classes"].toPandas()
    assert list(classes.label) == model.classes
    assert list(classes.recall) == pytest.approx(
        metrics.recall_score(coded.label, coded.predicted, average=None)
    )
    confusion = tables["confusion"].toPandas().set_index(["label", "predicted"]).n
    assert confusion.to_dict() == coded.groupby(["label", "predicted"]).size().to_dict()


def test_the_author_of_a_held_out_novel_is_found(spark, shared_data, tmp_path):
    novels = shared_data / "spanish_novels"
    step = {"step": "classify", "label": "author", "language": "es"}
    tm.run(
        spark,
        {
            "input": novels,
            "metadata": novels / "metadata.csv",
            "split_into": "segments",
            "out": tmp_path,
            "steps": [step],
        },
    )
    coded = tm.read_table(spark, tmp_path / "classify/predictions").toPandas()
    votes = coded.groupby(["title", "label"]).predicted.agg(lambda said: said.mode()[0])
    assert len(votes) == 4
    assert list(votes) == [author for _, author in votes.index]
    assert len(coded) == len(
        tm.read_table(spark, tmp_path / "classify/split").where("side = 'test'").collect()
    )
