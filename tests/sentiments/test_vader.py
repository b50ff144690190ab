import random
import string

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaderSentiment import vaderSentiment as reference

from textmine_spark.sentiments.vader import score_texts

ANALYZER = reference.SentimentIntensityAnalyzer()
FIELDS = ["score", "positive", "neutral", "negative", "sentences", "words", "matches"]
RULE_WORDS = ["but", "no", "or", "nor", "kind", "of", "never", "so", "this", "without", "doubt", "least"]
RULE_WORDS += ["at", "very", "not", "shan't've", "the", "soup", "I"]
PHRASES = [phrase for phrase in [*reference.SPECIAL_CASES, *reference.BOOSTER_DICT] if " " in phrase]
# Each is half, or one and a half times, another: that is what sets off the quirk in the rule for "but".
RELATED_VALUES = (0.4, 0.6, 0.8, 0.9, 1.2, 1.6, 1.8, 2.4, -0.6, -1.2, -1.8, -2.4)
RELATED_WORDS = [
    next(word for word, value in ANALYZER.lexicon.items() if value == wanted and word.isalpha())
    for wanted in RELATED_VALUES
]

both_modes = pytest.mark.parametrize("exact", [True, False], ids=["exact", "default"])

words = st.one_of(
    st.sampled_from(sorted(ANALYZER.lexicon)),
    st.sampled_from(sorted(reference.BOOSTER_DICT)),
    st.sampled_from(reference.NEGATE),
    st.sampled_from(RULE_WORDS),
    st.sampled_from(PHRASES),
    st.sampled_from(sorted(ANALYZER.emojis)),
    st.text(string.punctuation, max_size=3),
    st.text(max_size=4),
)
pieces = st.builds(
    lambda word, case, gap: case(word) + gap,
    words,
    st.sampled_from([str, str, str.upper, str.title]),
    st.sampled_from([" ", " ", " ", "", ", ", ". ", "! ", "?? ", "\n", "\u00a0"]),
)
texts = st.lists(pieces, max_size=14).map("".join)


def rows(batch, exact=False):
    batch = batch if isinstance(batch, pa.Array) else pa.array(batch, pa.string())
    return [tuple(row.values()) for row in score_texts(batch, exact).to_pylist()]


def numbers(text, exact=False):
    return rows([text], exact)[0][:4]


def score(text, exact=False):
    return numbers(text, exact)[0]


def reference_numbers(text):
    scores = ANALYZER.polarity_scores(text)
    return scores["compound"], scores["pos"], scores["neu"], scores["neg"]


def disagreements(batch):
    pairs = zip(batch, rows(batch, exact=True), strict=True)
    return [text for text, row in pairs if row[:4] != reference_numbers(text)]


def unvalidated(*values):
    return pa.array(values, pa.binary()).view(pa.string())


@pytest.fixture(scope="module")
def rated(shared_data):
    table = pq.read_table(shared_data / "vader_ground_truth.parquet").to_pandas()
    return table.assign(reference=table.text.map(reference_numbers))


class TestExact:
    def test_equals_vader_on_the_rated_texts(self, rated):
        assert [row[:4] for row in rows(rated.text, exact=True)] == list(rated.reference)

    @given(st.lists(texts, min_size=1, max_size=4))
    def test_equals_vader_on_generated_texts(self, batch):
        assert disagreements(batch) == []

    @given(st.text())
    def test_equals_vader_on_any_unicode(self, text):
        assert disagreements([text, f"{text} GOOD", f"not{text}good"]) == []

    def test_equals_vader_where_rules_meet(self):
        draw = random.Random(1)
        vocabulary = [*RULE_WORDS, *PHRASES, "good", "GOOD", "bad", "VERY", "barely", "stop", "!", "??"]
        batch = [" ".join(draw.choices(vocabulary, k=draw.randint(1, 9))) for _ in range(15_000)]
        assert disagreements(batch) == []

    def test_equals_vader_where_but_meets_equal_values(self):
        draw = random.Random(2)
        batch = [" ".join(draw.choices([*RELATED_WORDS, "but"], k=draw.randint(2, 60))) for _ in range(1_000)]
        assert disagreements(batch) == []

    def test_equals_vader_on_every_entry_of_its_lexicons(self):
        assert disagreements([*ANALYZER.lexicon, *(f"so{emoji}good" for emoji in ANALYZER.emojis)]) == []

    @pytest.mark.parametrize(
        "character", ["\u212a", "\u0130", "\u01c5", "\u00df", "\u2167", "\x1c", "\x85", "\0"]
    )
    def test_equals_vader_on_characters_of_odd_case_or_spacing(self, character):
        assert disagreements([f"{character}IND soup", f"{character} GOOD", f"A{character} GOOD"]) == []

    def test_follows_pythons_sum_where_values_cancel(self):
        assert disagreements(["moan fav blame!"]) == []
        assert score("moan fav blame!", exact=True) == 0.0752
        assert score("moan fav blame!") == 0.0

    def test_counts_a_text_as_one_sentence(self):
        assert rows(["Good. Bad! Fine?"], exact=True)[0][4] == 1


class TestMending:
    @pytest.mark.parametrize(
        ("text", "unmended", "right"),
        [
            ("The soup isn\u2019t good", 0.4404, -0.3412),
            ("The soup was \u201cgood\u201d", 0.0, 0.4404),
            ("Soup \u2764\ufe0f", 0.0, 0.6369),
        ],
    )
    def test_case_10_typography_never_changes_a_score(self, text, unmended, right):
        assert (score(text, exact=True), score(text)) == (unmended, right)

    @pytest.mark.parametrize(
        ("text", "plain"),
        [
            ("It isn\u02bct good", "It isn't good"),
            ("It isn`t good", "It isn't good"),
            ("It isn\x92t good", "It isn't good"),
            ("It isn&#39;t good", "It isn't good"),
            ("\ufeffgo\u00adod\u200b soup", "good soup"),
            ("\uff27\uff2f\uff2f\uff24 soup\uff01", "GOOD soup!"),
            ("\u00abgood\u00bb", "good"),
            ("good\u2026", "good"),
            ("good,nice", "good nice"),
            ("good/bad", "good bad"),
            ("good\u2014bad", "good bad"),
            ("The soup was ok.", "The soup was ok"),
            ("\U0001f601good", "\U0001f601 good"),
            ("\u270c\U0001f3fd", "\u270c"),
            ("Soup \U0001f494", "Soup heartbroken"),
            ("good:)", "good :)"),
            ("good :-(.", "good :-("),
            ("I &lt;3 soup", "I <3 soup"),
            ("<p>not<br /><b class='x'>good</b></p>", "not good"),
            ("No, I love it", "Then I love it"),
            ("good note:Done", "good note Done"),
        ],
    )
    def test_scores_as_vader_scores_the_plain_form(self, text, plain):
        assert numbers(text) == reference_numbers(plain)

    @pytest.mark.parametrize(
        "text",
        [
            "The soup was VERY good!!",
            "a <b and good> d",
            "a cover-up of 3.14 or 1,000",
            "see http://example.org/love?hate or www.love.example",
            "write to love@example.org",
            "j/k",
            "I think this good",
            "is the bomb",
            "nice but okay",
        ],
    )
    def test_leaves_plain_sentences_and_their_quirks_alone(self, text):
        assert numbers(text) == reference_numbers(text)

    def test_reads_both_spellings_of_an_accent_alike(self):
        assert rows(["CAF\u00c9 good caf\u00e9s"]) == rows(["CAFE\u0301 good cafe\u0301s"])

    @given(texts, st.sampled_from("\u200b\u200d\u00ad\ufe0f\ufeff"), st.integers(0, 100))
    def test_ignores_an_invisible_character_anywhere(self, text, invisible, at):
        assert rows([text[:at] + invisible + text[at:]]) == rows([text])


class TestSentences:
    @pytest.mark.parametrize(
        ("text", "count"),
        [
            ("Tea. Jam! Bun? Oak", 4),
            ("tea. jam", 2),
            ("Tea.Jam", 2),
            ('"Tea." Jam', 2),
            ("Tea?!? Jam!!!", 2),
            ("Tea... Jam", 2),
            ("Tea... jam", 1),
            ("Tea\r\n\r\njam", 2),
            ("Tea\njam", 1),
            ("Tea<br /><br />jam", 2),
            ("<li>tea</li><li>jam</li>", 2),
            ("Tea\u3002Jam", 2),
            ("Dr. J. Smith of the U.S. Navy paid 3.50 at No. 5", 1),
            ("So did I. Jam", 2),
            ("?!.", 0),
        ],
    )
    def test_are_counted(self, text, count):
        assert rows([text])[0][4] == count

    def test_stop_negation(self):
        assert score("Why not? Good soup.") == score("Good soup.") == 0.4404

    def test_keep_their_emphasis_to_themselves(self):
        assert score("Soup!!! It was good.") == 0.4404

    def test_two_that_differ_add_up_as_in_vader(self):
        text = "The soup was good. The tea was great."
        assert score(text) == reference_numbers(text)[0]

    def test_more_than_two_count_as_two_average_ones(self):
        balance = 2 * np.mean([ANALYZER.lexicon[word] for word in ("good", "great", "bad")])
        assert score("Good. Great. Soup. Bad.") == round(reference.normalize(balance), 4)

    def test_neutral_ones_lower_the_shares_but_not_the_score(self):
        assert rows(["Good. Soup."]) == [(0.4404, 0.5, 0.5, 0.0, 2, 2, 1)]

    def test_case_11_repetition_leaves_the_score_unchanged(self):
        text = "The soup was good. The tea was bad. "
        assert score(text * 40, exact=True) == -0.9872
        assert score(text) == -0.1531
        assert numbers(text * 40) == numbers(text * 10_000) == numbers(text)

    @given(texts, st.integers(2, 50))
    def test_case_11_repeating_any_paragraph_changes_no_number(self, text, times):
        paragraph = f"> Soup {text} soup\n\n"
        assert numbers(paragraph * times) == numbers(paragraph)

    @both_modes
    def test_case_11_scores_100_000_words_without_a_full_stop(self, exact):
        # Equal values around "but" are what make vaderSentiment quadratic.
        [(total, *shares, sentences, words, matches)] = rows(["nice soup but okay " * 25_000], exact)
        assert (total, sentences, words, matches) == (1.0, 1, 100_000, 50_000)
        assert sum(shares) == pytest.approx(1, abs=0.002)

    @pytest.mark.parametrize("source", ["tweets", "movie", "amazon", "nyt"])
    def test_agree_with_human_ratings_as_well_as_vader_does(self, rated, source):
        own = rated[rated.source == source]
        default = np.corrcoef(own.rating, [row[0] for row in rows(own.text)])[0, 1]
        original = np.corrcoef(own.rating, [row[0] for row in own.reference])[0, 1]
        assert default >= original - 0.005


@both_modes
class TestBatches:
    @pytest.mark.parametrize("batch", [[], [None], ["good"]])
    def test_fields_have_fixed_types(self, exact, batch):
        scores = score_texts(pa.array(batch, pa.string()), exact)
        types = [pa.float64()] * 4 + [pa.int32()] + [pa.int64()] * 2
        assert scores.type == pa.struct(zip(FIELDS, types, strict=True))
        assert len(scores) == len(batch)

    def test_null_gives_nulls_and_blank_gives_zeros(self, exact):
        assert rows([None, "", " \n"], exact) == [(None,) * 7, (0,) * 7, (0,) * 7]

    @pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
    def test_a_slice_scores_as_in_the_whole(self, exact, kind):
        batch = ["not", "<b>good</b> \U0001f601", None, "bad &amp; sad!", "caf\u00e9 nice", ""]
        whole = rows(batch, exact)
        for start in range(len(batch) + 1):
            assert rows(pa.array(batch, kind)[start : start + 2], exact) == whole[start : start + 2]

    @pytest.mark.parametrize("fault", [b"\xff", b"\x80", b"\xc3", b"\xe2\x80", b"\xc0\xaf", b"\xed\xa0\x80"])
    def test_invalid_utf8_reads_as_replacement_characters(self, exact, fault):
        batch = [b"<i>good</i> &amp; nice " + fault, b"\x99 bad", fault]
        assert rows(unvalidated(*batch, None), exact) == rows(
            [*(text.decode(errors="replace") for text in batch), None], exact
        )

    def test_any_bytes_score_as_they_do_alone_and_within_range(self, exact):
        draw = random.Random(3)
        parts = [
            *(bytes([byte]) for byte in range(256)),
            *b"good bad but no :) <br> &lt; www. n't . !".split() * 20,
        ]
        batch = [b"".join(draw.choices(parts, k=draw.randint(0, 12))) for _ in range(2_000)]
        together = rows(unvalidated(*batch), exact)
        assert together[:200] == [rows(unvalidated(text), exact)[0] for text in batch[:200]]
        assert (np.abs(np.array(together)[:, :4]) <= 1).all()

    def test_the_densest_texts_fit(self, exact):
        assert rows(["a!" * 500 + "a"], exact)[0][4] == (1 if exact else 501)
        assert rows(["a"] * 500, exact) == [(0, 0, 1, 0, 1, 1, 0)] * 500
