import numpy as np
import pytest

import textmine_spark as tm

THEMES = [[f"{theme}{letter}" for letter in "abcdefghijklmnopqrst"] for theme in ("tea", "oak", "cat")]


@pytest.fixture(scope="session")
def themes():
    return THEMES


@pytest.fixture(scope="session")
def planted(spark):
    """Case 13's corpus, with case 16's shares. One more document has no text."""
    draw = np.random.default_rng(7)
    rows = [
        (number, " ".join(draw.choice(THEMES[theme], 50)), theme, 1900 + number % 3)
        for number, theme in enumerate([0] * 30 + [1] * 180 + [2] * 90)
    ]
    return spark.createDataFrame([*rows, (300, None, 0, 1900)], "id long, text string, topic int, year int")


@pytest.fixture(scope="session")
def planted_model(planted):
    return tm.LDA(k=3, iterations=100).fit(planted)


@pytest.fixture(scope="session")
def blogs(spark, shared_data):
    return tm.read_corpus(spark, shared_data / "poliblog5k/documents.parquet")


@pytest.fixture(scope="session")
def blog_model(blogs):
    return tm.LDA(k=10, iterations=60, stop_words="none").fit(blogs)
