"""Wikipedia's paragraphs in each format that people keep a corpus in."""

import csv
import gzip
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.corpora import SHARED, WORK


def saved_as(kind: str, paragraphs: int) -> Path:
    folder = WORK / "inputs" / f"{kind}-{paragraphs}"
    if not (folder / "_SUCCESS").exists():
        folder.mkdir(parents=True, exist_ok=True)
        _WRITERS[kind](_paragraphs()[:paragraphs], folder)
        (folder / "_SUCCESS").touch()
    return folder


@cache
def _paragraphs() -> pa.Table:
    return pq.read_table(SHARED / "data" / "wikipedia_1m")


def _parquet(rows: pa.Table, folder: Path) -> None:
    size = -(-len(rows) // 8)
    for start in range(0, len(rows), size):
        pq.write_table(rows.slice(start, size), folder / f"{start}.parquet")


def _csv(rows: pa.Table, folder: Path) -> None:
    with (folder / "all.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows.column_names, *zip(*rows.to_pydict().values(), strict=True)])


def _jsonl(rows: pa.Table, folder: Path) -> None:
    with gzip.open(folder / "all.jsonl.gz", "wt", 1, encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows.to_pylist())


def _xlsx(rows: pa.Table, folder: Path) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [rows.column_names, *zip(*rows.to_pydict().values(), strict=True)]:
        sheet.append([f" {cell}" if str(cell).startswith("=") else cell for cell in row])
    book.save(folder / "all.xlsx")


def _mallet(rows: pa.Table, folder: Path) -> None:
    lines = (f"{row['id']}\t{row['title']}\t{' '.join(row['text'].split())}\n" for row in rows.to_pylist())
    (folder / "all.txt").write_text("".join(lines), "utf-8")


def _files(rows: pa.Table, folder: Path) -> None:
    for number, text in enumerate(rows["text"].to_pylist()):
        (inner := folder / str(number // 1000)).mkdir(exist_ok=True)
        (inner / f"{number}.txt").write_text(text, "utf-8")


def _one_text(rows: pa.Table, folder: Path) -> None:
    (folder / "all.txt").write_text("\n\n".join(rows["text"].to_pylist()), "utf-8")


_WRITERS: dict[str, Callable[[pa.Table, Path], None]] = {
    "parquet": _parquet,
    "csv": _csv,
    "jsonl": _jsonl,
    "xlsx": _xlsx,
    "mallet": _mallet,
    "files": _files,
    "text": _one_text,
}
