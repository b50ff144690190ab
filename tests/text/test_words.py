import re
import unicodedata

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmine_spark import SettingsError
from textmine_spark.options.text import TokenizeOptions
from textmine_spark.text.rules import TextRules
from textmine_spark.text.tokenizer import split_words


def token_lists(texts, **options):
    rules = TextRules.from_options(TokenizeOptions.check({"stop_words": "none", **options}))
    return split_words(pa.array(texts, pa.string()), rules)


def tokens(text, **options):
    return token_lists([text], **options).to_arrow()[0].as_py()


def test_case_4_text_and_stop_list_share_one_apostrophe():
    assert tokens("I\u2019m sure we don't brew", stop_words=["i'm", "we", "don\u2019t"]) == ["sure", "brew"]


def test_case_5_spellings_of_an_accent_are_one_word():
    assert tokens("caf\u00e9 cafe\u0301 CAF\u00c9") == ["caf\u00e9"] * 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don't", "don't"),
        ("'tis dogs'", "tis dogs"),
        ("_very_ snake_case", "_very_ snake_case"),
        ("ex-lovers", "ex lovers"),
        ("3.14 1,000 1st", "3.14 1,000 1st"),
        ("10:30 $5 50% #tag", "10 30 5 50 tag"),
        ("u.s.a. end.next", "u.s.a end.next"),
        ("tea\U0001f600jam", "tea jam"),
    ],
)
def test_verbatim_cuts_as_icu_does(text, expected):
    assert tokens(text, verbatim=True) == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good.<br /><br />Bad <a href='x.html'>link</a>", "good bad link"),
        ("<script>var hidden</script>seen<!-- unseen -->", "seen"),
        ("tea <and jam = oak> bun <a href = 'x'>", "tea and jam oak bun"),
        ("see https://example.org/a?b=c or www.example.org, ann@example.org now", "see or now"),
        ("fish &amp; caf&eacute;", "fish caf\u00e9"),
        ("Emma's _very_ 1816 end.next U.S.A. x", "emma very end next u.s.a"),
        ("\ufb01ne soft\u00adware \uff34\uff25\uff21", "fine software tea"),
        ("tea " + "x" * 101, "tea"),
    ],
)
def test_the_default_keeps_prose(text, expected):
    assert tokens(text) == expected.split()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("tr", "IRMAK \u0130stanbul", "\u0131rmak istanbul"),
        ("en", "IRMAK \u0130stanbul", "irmak istanbul"),
        ("de", "Stra\u00dfe", "stra\u00dfe"),
        ("el", "ΟΔΟΣ", "οδος"),
        ("fr", "l\u2019homme qu'il aujourd'hui", "homme il aujourd'hui"),
        ("hi", "हिन्दी भाषा", "हिन्दी भाषा"),
        ("ar", "اللغة العربية", "اللغة العربية"),
        ("zh", "我喜欢茶。", "我 喜欢 茶"),
    ],
)
def test_words_follow_the_language(language, text, expected):
    assert tokens(text, language=language) == expected.split()


@pytest.mark.parametrize("language", ["de", "DE", "German", "de_AT"])
def test_the_language_chooses_the_stop_list(language):
    assert tokens("Da\u00df der Tee the", language=language, stop_words="snowball") == ["tee", "the"]


def test_numbers_and_short_words_can_stay():
    assert tokens("x 1816", keep_numbers=True, min_length=1) == ["x", "1816"]


@pytest.mark.parametrize(
    "content",
    [
        b"the\ncaf\xc3\xa9\n",
        b"\xef\xbb\xbfThe\r\n\r\nCAF\xc3\x89 \r\n",
        b"the\ncaf\xe9\n",
        "the\ncaf\u00e9".encode("utf-16"),
        b"# tea is not listed\nthe, caf\xc3\xa9 | nor is jam\n",
        b'My list\n\n"lexicon";"Word"\n"tea";"the"\n"jam";"caf\xc3\xa9"\n',
    ],
)
def test_a_stop_list_reads_as_people_save_it(tmp_path, content):
    (file := tmp_path / "stop.csv").write_bytes(content)
    assert tokens("the caf\u00e9 tea jam", stop_words=file) == ["tea", "jam"]


@pytest.mark.parametrize(
    ("name", "content", "kept"),
    [("stop.csv", "word\ntea\n", ["word", "jam"]), ("stop.txt", "tea, word\njam, bun", [])],
)
def test_only_a_table_has_a_header(tmp_path, name, content, kept):
    (file := tmp_path / name).write_text(content)
    assert tokens("word tea jam", stop_words=file) == kept


def test_stop_words_as_people_type_them(caplog):
    assert tokens("Mr. Tea of the U.S. jam", stop_words=["Mr.", "U.S.", "snowball", "e-mail"]) == [
        "tea",
        "jam",
    ]
    assert "cannot match" in caplog.text
    assert "e-mail" in caplog.text


@pytest.mark.parametrize(
    ("content", "fault"), [(b"PK\x03\x04\x14\x00", "not a text file"), (b"", "no words")]
)
def test_a_spreadsheet_or_an_empty_file_is_no_stop_list(tmp_path, content, fault):
    (file := tmp_path / "stop").write_bytes(content)
    with pytest.raises(SettingsError, match=fault):
        tokens("tea", stop_words=file)


def test_statuses_say_why_there_are_no_tokens():
    lists = token_lists([None, "", " \u00a0\n", "?!", "tea"])
    assert lists.statuses().to_pylist() == ["no_text"] * 3 + ["no_tokens", "ok"]


def test_broken_utf8_separates_words():
    texts = pa.array([b"tea\xffjam \xe2\x82", b"\xf0bun"]).view(pa.string())
    rules = TextRules.from_options(TokenizeOptions())
    assert split_words(texts, rules).to_arrow().to_pylist() == [["tea", "jam"], ["bun"]]


@given(st.text("abcXYZ ,;!-\n"))
def test_plain_words_are_runs_of_letters(text):
    assert tokens(text, min_length=1) == re.findall("[a-z]{1,100}", text.lower())


@given(st.lists(st.none() | st.text(max_size=30), min_size=1, max_size=5), st.booleans())
def test_tokens_do_not_depend_on_the_rest_of_the_batch(texts, verbatim):
    together = token_lists(texts, verbatim=verbatim).to_arrow().to_pylist()
    assert together == [tokens(text, verbatim=verbatim) for text in texts]


@given(st.text("a\u00e9\u00c5\u1ec7\u00f1\u0439\ud55c '"))
def test_composed_and_decomposed_text_agree(text):
    assert tokens(unicodedata.normalize("NFD", text)) == tokens(text)


def test_own_stop_words_need_no_snowball_list(caplog):
    assert tokens("chai na maziwa", language="sw", stop_words=["na"]) == ["chai", "maziwa"]
    assert not caplog.text
