"""What the terminal shows of a finished run."""

from collections import defaultdict
from typing import Any

import click
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import column
from textmine_spark.storage.paths import HadoopPath

_LINES_SHOWN, _GROUPS_SHOWN, _TERMS_SHOWN, _SUGGESTIONS_SHOWN = 100, 24, 10, 30


def show_run(out: HadoopPath, record: dict[str, Any]) -> None:
    for step in record["steps"]:
        documents = step["documents"]
        left_out = "".join(f", {count:,} {status}" for status, count in documents["left_out"].items())
        counts = f"{documents['read']:,} documents read, {documents['ok']:,} with a result{left_out}"
        click.echo(f"\n{step['name']}: {counts}")
        for line in _findings(step, out / step["name"]):
            # A corpus could hold a terminal's control codes.
            click.echo("  " + "".join(filter(str.isprintable, line)))
        for result in step["results"]:
            click.echo(f"  {out / result}")
    click.echo(f"\nThe record of this run is {out / 'run.json'}")


def _findings(step: dict[str, Any], folder: HadoopPath) -> list[str]:
    # Imported late, so that Spark starts meanwhile.
    from textmine_spark.storage.published import read_small_table, read_table

    def table(name: str) -> DataFrame:
        return read_table(folder.spark, (folder / name).uri)

    match step["step"]:
        case "topics":
            return _topics(read_small_table(folder / "summary").to_pylist())
        case "sentiment" if step.get("words"):
            return [
                f"The lexicon covers {step['matches'] / step['words']:.1%} of the {step['words']:,} words."
            ]
        case "phrases":
            return [
                ", ".join(read_small_table(folder / "phrases")["phrase"][:_SUGGESTIONS_SHOWN].to_pylist())
            ]
        case "stop-words":
            return _leading(table("suggestions"), ["reason", "work"], "term", "rank", _SUGGESTIONS_SHOWN)
        case "distinctive":
            return _leading(
                terms := table("terms"), terms.columns[: terms.columns.index("term")], "term", "z_rank"
            )
        case "pairs" if step["settings"]["terms"]:
            return _leading(table("pairs"), ["term_a"], "term_b", "rank")
    return []


def _topics(summary: list[dict[str, Any]]) -> list[str]:
    lines = [
        f"{topic['topic']:>3} {topic['share']:6.1%}  {' '.join(topic['top_terms'][:_TERMS_SHOWN])}"
        for topic in summary[:_LINES_SHOWN]
    ]
    return lines + [f"and {len(summary) - _LINES_SHOWN:,} smaller topics"] * (len(summary) > _LINES_SHOWN)


def _leading(table: DataFrame, keys: list[str], term: str, rank: str, most: int = _TERMS_SHOWN) -> list[str]:
    """A line for each of the first groups."""
    group = F.concat_ws(" ", *(column(key).cast("string") for key in keys)).alias("group")
    rows = table.where(F.col(rank) <= most).select(group, term, rank)
    terms = defaultdict(list)
    for name, word, _ in rows.orderBy(F.col("group") != "widespread", "group", rank).take(
        most * _GROUPS_SHOWN
    ):
        terms[name].append(word)
    return [f"{name}: {', '.join(words)}" for name, words in terms.items()]
