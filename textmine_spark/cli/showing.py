"""What the terminal shows of a finished run."""

from collections import defaultdict
from typing import Any

import click
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import column
from textmine_spark.errors import some_of
from textmine_spark.storage.paths import HadoopPath
lazy from textmine_spark.storage.published import read_small_table, read_table

_LINES_SHOWN, _GROUPS_SHOWN, _TERMS_SHOWN, _SUGGESTIONS_SHOWN = 100, 24, 10, 30
_CLEAR = 0.05


def show_run(out: HadoopPath, record: dict[str, Any]) -> None:
    for step in record["steps"]:
        if step.get("skipped"):
            click.echo(f"\n{step['name']}: unchanged, at {out / step['name']}")
            continue
        click.echo(f"\n{step['name']}: {_account(step['documents']) if 'documents' in step else 'done'}")
        for line in _findings(step, out / step["name"]):
            # A corpus could hold a terminal's control codes.
            click.echo("  " + "".join(filter(str.isprintable, line)))
        for result in step["results"]:
            click.echo(f"  {out / result}")
    click.echo(f"\nThe record of this run is {out / 'run.json'}")
    if record["report"] != "none":
        click.echo(f"The report is {out / 'report.html'}")


def show_plan(record: dict[str, Any]) -> None:
    for step in record["steps"]:
        click.echo(
            f"{step['name']}: " + (f"would run, since {step['reason']}" if step["runs"] else "unchanged")
        )
        if step["runs"] and "partitions" in step:
            click.echo(f"  {_partitions(step['partitions'])}")


def _partitions(told: dict[str, Any]) -> str:
    named = (f"{kind}: {some_of(told[kind]) or 'none'}" for kind in ("changed", "removed"))
    return f"Of {told['all']:,} partitions, {'; '.join(named)}."


def _account(documents: dict[str, Any]) -> str:
    left_out = "".join(f", {count:,} {status}" for status, count in documents["left_out"].items())
    return f"{documents['read']:,} documents read, {documents['ok']:,} with a result{left_out}"


def _findings(step: dict[str, Any], folder: HadoopPath) -> list[str]:
    def table(name: str) -> DataFrame:
        return read_table(folder.spark, (folder / name).uri)

    def rows(name: str) -> list[dict[str, Any]]:
        return read_small_table(folder / name).to_pylist()

    if "partitions" in step:
        drift = (
            f"{row['partition']}: {_measures(dict([*row.items()][2:]))}"
            for row in step.get("drift", [])[-_GROUPS_SHOWN:]
        )
        return [_partitions(step["partitions"]), *drift]
    match step["step"]:
        case "topics" | "label":
            return _topics(rows("summary"))
        case "choose-k":
            better = step["better"]
            scores = [
                f"k = {row['k']}: {_measures({name: row[name] for name in better})}" for row in rows("scores")
            ]
            return [*scores, f"Better is: {', '.join(f'{way} for {name}' for name, way in better.items())}."]
        case "judge":
            return [
                f"{_measures({row['measure']: row['value']})} ({row['better']} is better)"
                for row in rows("overall")
            ]
        case "classify" if step["tested"]:
            return [f"On {step['tested']:,} held-out documents:", *map(_metric, rows("metrics"))]
        case "embed" if step["settings"]["terms"]:
            return _leading(table("neighbours"), ["term"], "neighbour", "rank")
        case "search":
            return _hits(table("hits"))
        case "effects":
            return _effects(rows("coefficients"))
        case "describe":
            return _leading(
                table("terms").selectExpr("format_string('%4d', topic) topic", "term", "frex_rank"),
                ["topic"],
                "term",
                "frex_rank",
            )
        case "wording":
            return _leading(
                terms := table("terms"), terms.columns[: terms.columns.index("term")], "term", "rank"
            )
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
        + (f"  [{label}]" if (label := topic.get("topic_label")) else "")
        for topic in summary[:_LINES_SHOWN]
    ]
    return lines + [f"and {len(summary) - _LINES_SHOWN:,} smaller topics"] * (len(summary) > _LINES_SHOWN)


def _measures(values: dict[str, float | None]) -> str:
    return ", ".join(
        f"{name} {'unknown' if value is None else f'{value:.4g}'}" for name, value in values.items()
    )


def _metric(row: dict[str, Any]) -> str:
    error = "" if row["std_error"] is None else f" (standard error {row['std_error']:.2g})"
    return _measures({row["metric"]: row["value"]}) + error


def _hits(hits: DataFrame) -> list[str]:
    first = hits.where(F.col("rank") <= _TERMS_SHOWN).orderBy("query", "rank")
    lines = []
    for row in first.selectExpr("query", "rank", "score", "id", "left(text, 400) text").take(_LINES_SHOWN):
        lines += [f"{row.query:.100}"] * (row.rank == 1)
        lines.append(f"{row.rank:>4} {row.score:7.3f}  {row.id}  {' '.join(row.text.split()):.80}")
    return lines or ["No hits."]


def _effects(coefficients: list[dict[str, Any]]) -> list[str]:
    clear = [
        row
        for row in coefficients
        if row["q_value"] is not None and row["q_value"] < _CLEAR and row["covariate"] != "Intercept"
    ]
    return [
        f"topic {row['topic']}, {row['covariate']}: {row['estimate']:+.3g} "
        f"({row['lower']:.3g} to {row['upper']:.3g})"
        for row in sorted(clear, key=lambda row: row["p_value"])[:_GROUPS_SHOWN]
    ] or [f"No effect has a q-value below {_CLEAR}."]


def _named(key: str) -> Column:
    value = column(key).cast("string")
    return F.concat(F.lit("topic "), F.lpad(F.trim(value), 4, " ")) if key == "topic" else value


def _leading(table: DataFrame, keys: list[str], term: str, rank: str, most: int = _TERMS_SHOWN) -> list[str]:
    """A line for each of the first groups."""
    group = F.concat_ws(" ", *map(_named, keys)).alias("group")
    rows = table.where(F.col(rank) <= most).select(group, term, rank)
    terms = defaultdict(list)
    for name, word, _ in rows.orderBy(F.col("group") != "widespread", "group", rank).take(
        most * _GROUPS_SHOWN
    ):
        terms[name].append(word)
    return [f"{name}: {', '.join(words)}" for name, words in terms.items()]
