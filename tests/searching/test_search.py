import math
from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import textmine_spark as tm

WORDS = [f"x{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
DRAW = np.random.default_rng(4)
TEXTS = [" ".join(DRAW.choice(WORDS[n % 2 * 13 :][:13], DRAW.integers(1, 15))) for n in range(300)]
QUERIES = ["xa", "xb xz xb", "xc xd xe zebra"]


@pytest.fixture(scope="module")
def documents(spark):
    return spark.createDataFrame([*enumerate(TEXTS), (300, None)], "id long, text string").repartition(3)


def best(scores, top, without=None):
    ranked = sorted((-round(score, 6), number) for number, score in enumerate(scores) if score > 0)
    return [(number, pytest.approx(-score, abs=1e-5)) for score, number in ranked if number != without][:top]


def hits(table):
    found = {}
    for row in table.orderBy("rank").collect():
        assert row.text == TEXTS[row.id]
        found.setdefault(row.query, []).append((row.id, row.score))
    return found


def bm25(query):
    bags = [Counter(text.split()) for text in TEXTS]
    holding, usual = Counter(word for bag in bags for word in bag), np.mean([bag.total() for bag in bags])

    def score(bag, word):
        idf = math.log(1 + (len(bags) - holding[word] + 0.5) / (holding[word] + 0.5))
        return idf * bag[word] * 2.2 / (bag[word] + 1.2 * (0.25 + 0.75 * bag.total() / usual))

    return [sum(score(bag, word) for word in query.split()) for bag in bags]


@pytest.mark.parametrize("top", [3, 1000])
def test_bm25_equals_brute_force(documents, top):
    found = hits(tm.search(documents, query=QUERIES, top=top))
    assert found == {query: best(bm25(query), top) for query in QUERIES}


def test_tf_idf_and_likeness_equal_scikit_learns_cosines(documents):
    peer = TfidfVectorizer(sublinear_tf=True)
    weights = peer.fit_transform(TEXTS)
    expected = {query: best((weights @ peer.transform([query]).T).toarray()[:, 0], 10) for query in QUERIES}
    expected["like 7"] = best((weights @ weights[7].T).toarray()[:, 0], 10, without=7)
    assert hits(tm.search(documents, query=QUERIES, like=7)) == expected


def test_themes_rank_by_the_cosine_of_shares(documents):
    model = tm.LDA(k=2, iterations=50).fit(documents)
    shares = np.array([row.shares for row in model.transform(documents).orderBy("id").take(300)])
    shares /= np.linalg.norm(shares, axis=1, keepdims=True)
    found = hits(tm.search(documents, model, query="xa xb", like=7, topics=1, top=100))
    assert [score for _, score in found["topics 1"]] == [score for _, score in best(shares[:, 1], 100)]
    assert [score for _, score in found["like 7"]] == [score for _, score in best(shares @ shares[7], 100, 7)]
    assert {number % 2 for number, _ in found["xa xb"]} == {0}


def test_the_command_shows_hits_and_names_a_query_without_any(saved, textmine, tmp_path):
    file = saved("in.csv", "id,pub.year,text\na,1,Running dogs\nb,2,A cat's tale\nc,3,\n")
    queries = saved("queries.txt", "\ufeffthe\r\n\r\nCATS, it's '); --\r\n")
    words = "--query", "runs, dog", "--query-file", queries, "--stems", "--out", tmp_path / "out"
    status, told = textmine("search", file, *words)
    assert status == 0
    for shown in ("no hits for 'the'", "a  Running dogs", "b  A cat's tale", "1 no_text"):
        assert shown in told
    status, told = textmine("search", file, "--like", "z", "--out", tmp_path / "out")
    assert (status, "no document has the id 'z'" in told) == (2, True)


def test_only_unknown_words_give_an_empty_table(documents):
    assert tm.search(documents, query="the").collect() == []
