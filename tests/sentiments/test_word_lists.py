import datetime

import pytest

import textmine_spark as tm
from textmine_spark.sentiments.lexicon_files import read_lexicon

SCORED = {"good": {"positive": 2.5}, "no fun": {"negative": -3}}
CLASSIFIED = {"tea": {"joy": 1, "positive": 1}, "rain": {"negative": -1}}


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        ("good\t2.5\nno fun\t-3\n", SCORED),
        ("good 2.5\r\n\r\nno fun -3", SCORED),
        ("My list\nPalabra;Valor\ngood;2,5\nno fun;-3\n".encode("utf-16"), SCORED),
        ('"","word","value"\n"1","good",2.5\n"2","no fun",-3\n', SCORED),
        ("good\t2.5\t0.9\t[2, 3]\nno fun\t-3\t0.5\t[-3, -3]\n", SCORED),
        ("\ntea\tjoy\t1\ntea\tfear\t0\ntea\tpositive\t1\nrain\tnegative\t1\noak\tjoy\t0\n", CLASSIFIED),
        ("word,sentiment\ntea,Joy\ntea,pos\nrain,NEGATIVE\n", CLASSIFIED),
        ("tea,joy\ntea,positiv\nrain,negativo\n", CLASSIFIED),
        (
            "English Word\tjoy\tpositive\tnegative\tSpanish Word\nx\t1\t1\t0\ttea\ny\t0\t0\t1\train\n",
            CLASSIFIED,
        ),
        ("Word,Seq_num,Negative,Positive,Joy\ntea,1,0,2009,2011\nrain,2,2009,0,-2020\n", CLASSIFIED),
        (
            "good,adj,2\nrot,noun,-3\n",
            {"good": {"adj": 2, "positive": 2}, "rot": {"noun": -3, "negative": -3}},
        ),
        ("English Word,joy,positive,negative\ntea,1,1,0\nrain,0,0,1\n", CLASSIFIED),
    ],
)
def test_lexicons_as_people_save_them(saved, content, entries):
    assert read_lexicon(str(saved("lexicon.txt", content))).entries == entries


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("good\nbad\n", "needs a word"),
        ("a,1\nb,2\nc,high\n", "line 3"),
        ("word,score\na,1\nb,(3)\n", "line 3"),
    ],
)
def test_a_faulty_lexicon_is_named(saved, content, fault):
    with pytest.raises(tm.SettingsError, match=fault):
        read_lexicon(str(saved("lexicon.csv", content)))


def test_a_spreadsheets_total_is_no_entry(saved):
    assert list(read_lexicon(str(saved("own.csv", "good,2\nbad,-3\nTotal,-1\n"))).entries) == ["good", "bad"]


def test_the_built_in_lexicons_are_whole():
    assert [len(read_lexicon(name).entries) for name in ("afinn", "afinn-111", "bing")] == [3382, 2477, 6783]


def test_afinn_by_hand(corpus):
    # good 3, bad -3, fun 4, no -1, "no fun" -3, "can't stand" -3
    texts = "GOOD tea, good jam, bad bun", "No fun. I can\u2019t stand it", "no, fun", "tea", " "
    rows = tm.sentiment(corpus(*texts), lexicon="afinn").orderBy("id").collect()
    assert [(row.score, row.positive, row.negative, row.words, row.sentiment) for row in rows] == [
        (3, 2, 1, 6, "positive"),
        (-6, 0, 2, 6, "negative"),
        (3, 1, 1, 2, "positive"),
        (0, 0, 0, 1, "neutral"),
        (None, None, None, None, None),
    ]
    assert rows[0].score_per_word == 0.5


def test_thresholds_and_exclusions_apply_to_vader_too(corpus):
    documents = corpus("good", "I miss tea")
    assert [row.sentiment for row in tm.sentiment(documents).collect()] == ["positive", "negative"]
    rows = tm.sentiment(documents, positive_from=0.5, exclude="Miss").collect()
    assert [(row.score, row.sentiment, row.words, row.matches) for row in rows] == [
        (0.4404, "neutral", 1, 1),
        (0, "neutral", 3, 0),
    ]


def test_groups_words_and_arcs_of_a_run(spark, saved, textmine, tmp_path):
    lexicon = saved("nrc.txt", "tea\tjoy\t1\ntea\tpositive\t1\nrain\tnegative\t1\n")
    file = saved(
        "in.csv",
        "words,day,text\nA,2020-01-02,tea tea oak oak\nA,2020-02-02,rain\n"
        "B,2020-01-09,rain tea\nB,2020-01-09,\n",
    )
    status, told = textmine(
        "sentiment", file, "--lexicon", lexicon, "--by", "words", "--over", "day", "--out", tmp_path / "out"
    )
    assert status == 0
    assert "covers 71.4% of the 7 words" in told

    def table(name, *columns):
        return sorted(
            map(tuple, tm.read_table(spark, tmp_path / "out/sentiment" / name).select(*columns).collect())
        )

    assert table("groups", "input_words", "documents", "score", "joy", "joy_per_word", "coverage") == [
        ("A", 2, 1, 2, 0.4, 0.6),
        ("B", 1, 0, 1, 0.5, 1),
    ]
    assert table("words", "words", "category", "term", "contribution")[:3] == [
        ("A", "joy", "tea", 2),
        ("A", "negative", "rain", -1),
        ("A", "positive", "tea", 2),
    ]
    january, february = datetime.date(2020, 1, 1), datetime.date(2020, 2, 1)
    assert table("arcs", "input_words", "period", "score") == [
        ("A", january, 2),
        ("A", february, -1),
        ("B", january, 0),
    ]


def test_an_arc_follows_each_works_progress(corpus):
    sentences = tm.prepare(corpus("Good. Good. Bad. Tea.", "Bad bad. Good tea."), split_into="sentences")
    arcs = tm.sentiment_arcs(sentences, lexicon="bing", bins=2)
    assert sorted((row.work_id, row.progress, row.score) for row in arcs.collect()) == [
        (0, 0.25, 2),
        (0, 0.75, -1),
        (1, 0.25, -2),
        (1, 0.75, 1),
    ]


def test_bings_top_words_in_austen(spark, shared_data):
    lines = tm.read_corpus(spark, shared_data / "austen.parquet")

    def top(**options):
        words = tm.sentiment_words(lines, lexicon="bing", verbatim=True, **options)
        return [(row.term, row.n) for row in words.orderBy(words.n.desc()).take(3)]

    assert top() == [("miss", 1855), ("well", 1523), ("good", 1380)]
    assert top(exclude="miss") == [("well", 1523), ("good", 1380), ("great", 981)]


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("Die Suppe war gut, und der Tee ist auch nicht schlecht.", "looks German"),
        ("It was a good soup, and the tea is not bad.", ""),
    ],
)
def test_another_language_is_told_plainly(corpus, caplog, text, notice):
    tm.sentiment(corpus(text), lexicon="afinn")
    assert notice in caplog.text if notice else "WARNING" not in caplog.text


def test_categories_alone_give_counts_and_no_scores(corpus, saved, caplog):
    lexicon = saved("moods.csv", "Well-known,fame\nwell known,trust\nrain,gloom\n")
    row = tm.sentiment(corpus("A well-known tea"), lexicon=lexicon).first()
    assert (row.score, row.sentiment, row.fame, row.trust, row.gloom) == (None, None, 1, 1, 0)
    assert "there are no scores" in caplog.text


def test_an_arc_over_years_has_the_years(spark):
    rows = spark.createDataFrame([(1901, "good"), (1950, "bad")], "Year int, text string")
    arcs = tm.sentiment_arcs(rows, lexicon="bing", over="year")
    assert sorted((row.period, row.score) for row in arcs.collect()) == [(1901, 1), (1950, -1)]
