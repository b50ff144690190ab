import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmine_spark.options.reading import PrepareOptions
from textmine_spark.text.pieces import split_chapters, split_texts

PROSE = st.lists(
    st.sampled_from(["tea", "Mr", "É", "茶", " ", " ", ". ", "?", '"', "\n", "\n\n", "Chapter 1"])
).map("".join)


def pieces(text, unit, language="en", words=10):
    return split_texts(pa.array([text]), unit, language, words).texts.to_pylist()


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        (
            "en",
            [
                "Mr. J. Smith paid 3.50, e.g. for tea.",
                '"Is it?" she asked.',
                '"No!"',
                "So do I.",
                "Well... fine.",
            ],
        ),
        ("en", ["green tea.", "cup of\nmilk"]),
        ("es", ["Vino el Sr. Pérez con D. Juan.", "¿Qué dijo?", "¡Nada!"]),
        ("de", ["Am 3. Mai kam z. B. Dr. Weber.", "Gut."]),
        ("pt", ["A Sra. Silva chegou.", "Ótimo."]),
    ],
)
def test_sentences(language, sentences):
    assert pieces(" ".join(sentences), "sentences", language) == sentences


def test_sentences_without_spaces():
    assert pieces("我喜欢茶。他喜欢茶。", "sentences") == ["我喜欢茶。", "他喜欢茶。"]


@pytest.mark.parametrize(
    ("paragraphs", "between"),
    [(["Tea and\njam.", '"Bun."'], "\n\t\n"), (["tea", "jam"], "\n"), (["tea " * 90 + "jam", "oak"], "\r\n")],
)
def test_paragraphs(paragraphs, between):
    assert pieces(between.join(paragraphs), "paragraphs") == paragraphs


def test_a_segment_ends_at_a_paragraph_or_else_a_sentence_or_else_a_space():
    def sizes(*runs):
        return [
            len(piece.split())
            for piece in pieces("".join("tea " * n + end for n, end in runs), "segments", words=100)
        ]

    assert sizes((85, "\n\n"), (14, "jam. "), (100, "")) == [85, 115]
    assert sizes((20, "\n\n"), (89, "jam. "), (90, "")) == [110, 90]
    assert sizes((310, "")) == [103, 103, 104]
    assert sizes((140, "")) == [140]


def test_chapters_start_at_their_headings():
    texts = ["Émma\n\nCHAPTER I\nA\nchapter of accidents\n  Chapter Two\nB", "\nChapter 1\nC", "none"]
    found = split_chapters(pa.array(texts), PrepareOptions().heading)
    assert list(zip(found.positions, found.texts.to_pylist(), strict=True)) == [
        (0, "Émma"),
        (1, "CHAPTER I\nA\nchapter of accidents"),
        (2, "Chapter Two\nB"),
        (1, "Chapter 1\nC"),
        (0, "none"),
    ]


@given(
    st.lists(st.none() | PROSE, min_size=1),
    st.sampled_from(["sentences", "paragraphs", "segments", "chapters"]),
)
def test_only_white_space_is_lost(texts, unit):
    array = pa.array(["before", *texts], pa.string())[1:]
    found = split_chapters(array, "Chapter") if unit == "chapters" else split_texts(array, unit, "en", 3)
    for number, text in enumerate(texts):
        own = found.texts.filter(found.owners == number).to_pylist()
        assert own == [None] if text is None else "".join("".join(own).split()) == "".join(text.split())
        assert len(own) == 1 or all(own)


@pytest.mark.parametrize("preface", ["", "A preface.\n"])
def test_a_table_of_contents_makes_no_chapters(preface):
    front = f"Chapter 1. Tea\nChapter 2. Jam\nChapter 3. Bun\n\n{preface}"
    chapters = ["CHAPTER 1\nTea.", "CHAPTER 2\nJam.", "CHAPTER 3\nBun."]
    split = split_chapters(pa.array([front + "\n".join(chapters)]), PrepareOptions().heading, True)
    assert split.texts.to_pylist() == [front.strip(), *chapters]
    assert split.positions.tolist() == [0, 1, 2, 3]
