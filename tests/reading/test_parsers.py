"""Each format's parser, without Spark."""

import csv
import datetime
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmine_spark.options.reading import ReadOptions
from textmine_spark.reading.column_types import chosen_form, read_as
from textmine_spark.reading.parsing import Parser, Source, Summary

CLEAN = [{"id": "007", "text": "café, then jam", "year": 1901}, {"id": "7", "text": "bun", "year": None}]


def parse(content, kind="csv", name="in", **options):
    """The typed records, and the summary."""
    data, summary = content.encode() if isinstance(content, str) else content, Summary()
    parser = Parser(kind, ReadOptions.check(options), ("text",), frozenset({"id", "text"}), False)
    batches = list(parser.batches([Source(name, name, data)], summary))
    forms = {key: chosen_form(forms, options.get("date_order")) for key, forms in summary.forms.items()}
    forms |= {"id": None, "text": None}
    columns = [
        {key: read_as(batch[key], forms[key]).to_pylist() for key in batch.schema.names} for batch in batches
    ]
    return [
        dict(zip(one, row, strict=True)) for one in columns for row in zip(*one.values(), strict=True)
    ], summary


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        'id,text,year\n007,"café, then jam",1901\n7,bun,\n',
        'id,text,year\r\n007,"café, then jam",1901\r\n7,bun,NA',
        'id,text,year\r007,"café, then jam",1901\r7,bun\r',
        "ID;Text;Year\n007;café, then jam;1901\n;;\n\n7;bun;\n",
        "sep=;\nid;text;year;\n007;café, then jam;1901;\n7;bun;;\n",
        'Survey, 2020, all answers\n\nid,text,year\n007,"café, then jam",1901\n7,bun,\n',
        'id, text, year\n007, "café, then jam", 1901\n7, bun,\n',
        "id|text|year\n007|café, then jam| 1901 \nid|text|year\n7|bun|\n",
        "id\ttext\tyear\n007\tcafé, then jam\t1901\n7\tbun\t\n".encode("utf-16"),
        'id,text,year\n007,"café, then jam",1901\n7,bun,\n'.encode("utf-8-sig"),
        'id,text,year\n007,"café, then jam",1901\n7,bun,\n'.encode("cp1252"),
    ],
)
def test_a_csv_file_as_people_save_it_reads_like_a_clean_one(content):
    assert parse(content)[0] == CLEAN


@given(
    st.lists(st.text(st.sampled_from('ab ,;"\\\n\té')).filter(str.strip), min_size=1), st.sampled_from(",;")
)
def test_what_a_csv_writer_wrote_comes_back(texts, sign):
    csv.writer(file := io.StringIO(), delimiter=sign).writerows([("id", "text"), *enumerate(texts)])
    assert [row["text"] for row in parse(file.getvalue())[0]] == texts


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ('id,text\n1,"tea\n2,jam\n', "record on line 2 is not closed"),
        ("id,text\n1,tea\n2,jam, bun\n", "line 3 has 3 cells"),
        ("id,text\n1,tea\nand jam\n", "line 3 has 1 cells"),
        ("id,text,Text\n1,tea,jam\n", "several columns are called text"),
        ("id,text\n1,tea\n".encode("utf-16-le"), "utf-16-le"),
    ],
)
def test_a_faulty_csv_file_is_refused_with_the_cause(content, fault):
    assert fault in parse(content)[1].faults["in"]


@pytest.mark.parametrize("texts", [['"Tea," she said', "jam"], ['"Tea', 'jam"']])
def test_quotes_between_tabs_join_no_records(texts):
    content = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert [row["text"] for row in parse(content)[0]] == texts


def test_a_csv_file_that_spark_wrote_is_read_with_a_notice():
    rows, summary = parse('id,text\n1,"say \\"tea\\", then"\n')
    assert rows[0]["text"] == 'say "tea", then'
    assert "backslash" in summary.notices["in"][0]


def test_one_column_keeps_its_commas():
    assert parse("text\ntea, jam\nbun\n")[0] == [{"text": "tea, jam"}, {"text": "bun"}]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-20"], [1, -20]),
        (["1.5", "2", "NA"], [1.5, 2.0, None]),
        (["1.50", "2.25"], [1.5, 2.25]),
        (["1,5", "2"], [1.5, 2.0]),
        (["TRUE", "false"], [True, False]),
        (["2020-01-02"], [datetime.date(2020, 1, 2)]),
        (["02.01.2020"], [datetime.date(2020, 1, 2)]),
        (["January 2, 2020"], [datetime.date(2020, 1, 2)]),
        (["1/2/2020", "1/13/2020"], [datetime.date(2020, 1, 2), datetime.date(2020, 1, 13)]),
        (["2020-01-02 03:04"], [datetime.datetime(2020, 1, 2, 3, 4)]),
        (["2020-01-02T03:04:00+01:00"], [datetime.datetime(2020, 1, 2, 2, 4, tzinfo=datetime.UTC)]),
        *(
            (cells, cells)
            for cells in (["007", "7"], ["1.1", "1.10"], ["1,234"], ["1/2/2020"], ["2021-02-30"])
        ),
        *((cells, cells) for cells in (["1" * 19], ["1e3"], ["NA", "DE"], ["NA"])),
    ],
)
def test_a_column_gets_a_type_only_where_nothing_is_lost(cells, values):
    rows, _ = parse("text;value\n" + "".join(f"tea;{cell}\n" for cell in cells))
    assert [(type(row["value"]), row["value"]) for row in rows] == [(type(value), value) for value in values]


def test_the_order_of_a_date_can_be_named():
    days = [parse("text,day\ntea,1/2/2020\n", date_order=order)[0][0]["day"] for order in ("dmy", "mdy")]
    assert days == [datetime.date(2020, 2, 1), datetime.date(2020, 1, 2)]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, CLEAN)),
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, CLEAN)),
        json.dumps(CLEAN, indent=2),
    ],
)
def test_json_as_people_save_it(content):
    assert parse(content, "jsonl")[0] == CLEAN


def test_json_values_keep_their_kind():
    content = (
        '{"text": "tea \\ud83d", "user": {"age": 3}, "zip": "12", "mixed": 1, "tags": ["a"], "big": 1e-7}\n'
        '{"Text": "jam", "user": null, "zip": "13", "mixed": "x", "tags": [], "big": 2}\n'
    )
    first, second = parse(content, "jsonl")[0]
    assert [first[name] for name in ("text", "user.age", "zip", "mixed", "tags", "big")] == [
        "tea \ufffd",
        3,
        "12",
        "1",
        ["a"],
        1e-7,
    ]
    assert (second["text"], second["user.age"], second["tags"]) == ("jam", None, [])


@pytest.mark.parametrize("line", ['{"text": "jam"', '"jam"', "[" * 100_000])
def test_a_faulty_json_record_is_named_by_its_line(line):
    assert "line 2" in parse(f'{{"text": "tea"}}\n{line}\n', "jsonl")[1].faults["in"]


def test_a_workbook_with_a_title_and_a_sheet_of_notes():
    rows = [["Survey"], [], ["id", "text", "year"], *(list(row.values()) for row in CLEAN)]
    records, summary = parse(workbook(notes=[["about"]], answers=rows), "xlsx")
    assert records == CLEAN
    assert "notes" in summary.notices["in"][0]


def test_several_sheets_with_text_need_a_choice():
    content = workbook(first=[["text"], ["tea"]], second=[["text"], ["jam"]])
    assert "first, second" in parse(content, "xlsx")[1].faults["in"]
    assert parse(content, "xlsx", sheet=["first", "Second"])[0] == [
        {"text": "tea", "sheet": "first"},
        {"text": "jam", "sheet": "second"},
    ]


def test_mallet_lines():
    rows, _ = parse("a X tea, jam\n\nb, Y, bun\nc d\tZ z\toak\ne W\n", "mallet")
    assert [tuple(row.values()) for row in rows] == [
        ("a", "X", "tea, jam"),
        ("b", "Y", "bun"),
        ("c d", "Z z", "oak"),
        ("e", "W", ""),
    ]


def test_gzip_is_read_and_a_cut_one_is_named():
    data = gzip.compress(b"text\ntea\n")
    assert parse(data, name="a.csv.gz")[0] == [{"text": "tea"}]
    assert "a.csv.gz" in parse(data[:-9], name="a.csv.gz")[1].faults


def test_a_row_of_totals_is_no_document():
    rows, summary = parse("id,text,x\n1,tea,2.5\nTotal,jam,1\nTotal,,3.50\n")
    assert [row["x"] for row in rows] == [2.5, 1]
    assert "totals and no text, and are not read: 4" in summary.notices["in"][0]


def test_a_stray_zero_byte_is_text_but_unmarked_utf16_is_not():
    assert parse("text\ntea and jam\0\n")[0] == [{"text": "tea and jam\0"}]
    assert "UTF-16" in parse("text\ntea\n".encode("utf-16-le"))[1].faults["in"]


def test_a_value_called_text_makes_no_header():
    assert parse("id,kind,body\n1,text,tea\n")[0] == [{"id": "1", "kind": "text", "body": "tea"}]


@pytest.mark.parametrize(
    ("spelled", "values"),
    [
        (["1,1", "1,10"], ["1,1", "1,10"]),
        (["1.234", "987"], ["1.234", "987"]),
        (["2,50", "3,25"], [2.5, 3.25]),
        (["1,234", "1234"], ["1,234", "1234"]),
        (["12,000", "1,250,000", "7"], [12000, 1250000, 7]),
        (["12\u00a0000", "7"], [12000, 7]),
        (["555 123 456"], ["555 123 456"]),
        (["2.5", "1,200.25"], [2.5, 1200.25]),
        (["2,5", "1.200,25", "1 300"], [2.5, 1200.25, 1300]),
        (
            ["Wed Oct 10 20:19:24 +0100 2018"],
            [datetime.datetime(2018, 10, 10, 19, 19, 24, tzinfo=datetime.UTC)],
        ),
    ],
)
def test_a_type_never_merges_or_guesses_values(spelled, values):
    assert [row["x"] for row in parse("text;x\n" + "".join(f"a;{x}\n" for x in spelled))[0]] == values


@pytest.mark.parametrize(
    ("content", "encoding", "text"),
    [
        ("tea jam\n".encode("utf-16-le"), "utf-16-le", "tea jam\n"),
        (b"tea jam\n", "utf-16-le", "tea jam\n"),
        ("f\u00fcr ".encode() + b"\xff", "utf-8", "f\u00fcr \ufffd"),
    ],
)
def test_a_named_encoding_spoils_no_utf8(content, encoding, text):
    assert parse(content, "text", encoding=encoding)[0][0]["text"] == text
