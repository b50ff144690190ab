"""Stems, lemmas, parts of speech, patterns, n-grams and phrases."""

import re

import pyarrow as pa
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import textmine_spark as tm
from textmine_spark.options.text import TokenizeOptions
from textmine_spark.text import patterns
from textmine_spark.text.list_files import read_entries
from textmine_spark.text.rules import TextRules
from textmine_spark.text.tokenizer import split_words

CASE_6 = "\u6211\u559c\u6b22\u8336\u3002\u4ed6\u559c\u6b22\u8336\u3002"
SENTENCES = st.lists(st.lists(st.sampled_from(["tea", "jam", "bun", "of"]), min_size=1), max_size=4)


def tokens(*texts, **options):
    rules = TextRules.from_options(TokenizeOptions.check(options))
    return split_words(pa.array(texts, pa.string()), rules).to_arrow().to_pylist()


def test_case_6_is_segmented_by_dictionary():
    assert tokens(CASE_6) == [["我", "喜欢", "茶", "他", "喜欢", "茶"]]
    assert tokens("tea ภาษาไทย", "東京のホテル") == [["tea", "ภาษา", "ไทย"], ["東京", "の", "ホテル"]]


def test_case_6_without_the_extra_says_so(corpus, caplog, monkeypatch):
    monkeypatch.setattr("textmine_spark.options.extras.find_spec", lambda package: None)
    assert tm.tokenize(corpus(CASE_6)).first().tokens == list("我喜欢茶他喜欢茶")
    assert "not segmented" in caplog.text


def test_case_7_ngram_edges(corpus):
    counts = tm.count(corpus("Green tea. Cup of milk", "warm bread"), ngrams=2, stop_words=["of"])
    assert {row.term for row in counts.collect()} == {"green tea", "warm bread"}


@pytest.mark.parametrize("between", ["\n\n", "<br />", " http://a.org/b ", " 12 ", "!"])
def test_no_ngram_reaches_over_a_break_or_a_word_left_out(between):
    assert tokens(f"green <b>tea</b>{between}warm\nbread", ngrams=2) == [["green tea", "warm bread"]]


@given(st.lists(SENTENCES, min_size=1), st.sets(st.integers(1, 5), min_size=1))
def test_ngrams_equal_a_plain_loop(documents, sizes):
    expected = [
        [
            " ".join(words[start : start + size])
            for words in sentences
            for start in range(len(words))
            for size in sorted(sizes)
            if start + size <= len(words) and "of" not in words[start : start + size]
        ]
        for sentences in documents
    ]
    assert tokens(*(". ".join(map(" ".join, one)) for one in documents), ngrams=list(sizes)) == expected


@given(SENTENCES)
def test_phrases_are_joined_from_the_left_and_longest_first(sentences):
    text = ", ".join(map(" ".join, sentences))
    joined = re.sub(
        "tea of jam bun|tea of jam|tea tea|jam bun", lambda match: match[0].replace(" ", "_"), text
    )
    expected = [word for word in re.findall(r"\w+", joined) if word != "of"]
    assert tokens(text, phrases=["Tea of jam", "tea of jam bun", "tea_tea", "jam bun"]) == [expected]


@pytest.mark.parametrize(
    ("language", "text", "stems", "lemmas"),
    [
        ("en", "The children's mice were running", "children mice run", "child mouse run"),
        ("es", "Las mujeres dijeron canciones", "mujer dijeron cancion", "mujer decir canción"),
        ("pt", "As mulheres cantavam canções", "mulh cant cançõ", "mulher cantar canção"),
        ("de", "Die Häuser gingen Fragen fragte", "haus ging frag fragt", "haus gehen frage fragen"),
    ],
)
def test_stems_and_lemmas(language, text, stems, lemmas):
    assert tokens(text, language=language, stems=True) == [stems.split()]
    assert tokens(text, language=language, lemmas=True) == [lemmas.split()]


def test_a_stop_word_covers_its_forms_but_no_stem_that_looks_like_it():
    assert tokens("said tea", lemmas=True, more_stop_words="say") == [["tea"]]
    assert tokens("Seite", language="de", stems=True) == [["seit"]]


@pytest.mark.parametrize(
    "options", [{"stems": True, "language": "zh"}, {"lemmas": True, "language": "zu"}, {"ngrams": 6}]
)
def test_what_cannot_be_done_is_refused(options):
    with pytest.raises(tm.SettingsError, match=next(iter(options))[:4]):
        TokenizeOptions.check(options)


def test_a_token_pattern_knows_unicode():
    found = tokens("Été #Thé, @a e-mail", None, "茶 #茶", token_pattern=r"[#@]?\w+(-\w+)*", stop_words=["@a"])
    assert found == [["été", "#thé", "e-mail"], [], ["茶", "#茶"]]


def test_a_pattern_that_never_ends_is_named(monkeypatch):
    monkeypatch.setattr(patterns, "_LEAST_SECONDS", 0.05)
    with pytest.raises(tm.InputError, match="took too long"):
        tokens("a" * 60, token_pattern=r"(a|aa)+\1[bc]")


def test_parts_of_speech_follow_the_tagger_through_a_long_text(tmp_path):
    tagger = spacy.blank("en")
    ruler = tagger.add_pipe("attribute_ruler")
    ruler.add([[{"LOWER": "a"}, {}]], {"POS": "NOUN"}, 1)
    tagger.to_disk(tmp_path)
    found = tokens("Été a café's cook, they cook. " * 400, None, "a cook", pos="noun", spacy_model=tmp_path)
    assert found == [["café"] * 400, [], ["cook"]]


def test_rules_survive_being_stored():
    options = {
        "language": "de",
        "lemmas": True,
        "ngrams": "1-2",
        "phrases": "New York",
        "more_stop_words": "tee",
    }
    rules = TextRules.from_options(TokenizeOptions.check(options))
    assert (
        TextRules.from_json(rules.to_json())
        == rules
        == TextRules.from_options(TokenizeOptions.check(rules.as_options()))
    )


def test_no_n_gram_spans_a_line_of_verse():
    assert tokens("cold milk\nwarm bread", ngrams=2, verse=True) == [["cold milk", "warm bread"]]
    assert tokens("cold milk\nwarm bread", ngrams=2) == [["cold milk", "milk warm", "warm bread"]]


@pytest.mark.parametrize(
    ("name", "content", "entries"),
    [
        ("a.txt", "# tags\n#metoo\n#more of them\nwomen # a note\n", ["#metoo", "women"]),
        ("a.csv", "war\nterm\ntax\n", ["war", "term", "tax"]),
        ("a.csv", "My own list\nterm\ntax\n", ["tax"]),
    ],
)
def test_no_entry_of_a_list_is_taken_for_a_comment_or_a_header(saved, name, content, entries):
    assert read_entries((str(saved(name, content)),)) == entries
