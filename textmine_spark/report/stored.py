"""Reading a run's record and views, as the plain values that the page takes."""

import math
from typing import Any

import pyarrow as pa

from textmine_spark.storage.local import AnyPath
from textmine_spark.storage.published import read_manifest, read_small_table

VIEWS = "report"
_OF_TEXT = {"sample", "extremes", "top_documents"}
_DIGITS = 5


def finished_steps(out: AnyPath, record: dict[str, Any]) -> list[dict[str, Any]]:
    """Of this run and of earlier ones whose results are still there, oldest first."""
    own = ({**step, "input": record.get("input")} for step in record["steps"] if step["outcome"] == "done")
    steps = [step for step in (*record["earlier_steps"], *own) if (out / step["name"]).exists()]
    fits = {_fingerprint(step) for step in steps if step["step"] in ("topics", "choose-k")}
    return [
        {**step, "has_other_topics": bool(fits) and _fingerprint(step) not in {None, *fits}} for step in steps
    ]


def _fingerprint(step: dict[str, Any]) -> str | None:
    return step.get("topic_model", {}).get("fingerprint")


def views_of(out: AnyPath, step: dict[str, Any], with_text: bool) -> dict[str, dict[str, list[Any]]]:
    """Each table as its columns."""
    views = {}
    for name in step.get("views", ()):
        # The user may have deleted a step's folder.
        if (with_text or name not in _OF_TEXT) and read_manifest(out / step["name"] / VIEWS / name):
            table = read_small_table(out / step["name"] / VIEWS / name)
            shown = [own for own in table.column_names if with_text or own != "text"]
            views[name] = {own: _plain(table[own], own) for own in shown}
    return views


def _plain(values: pa.ChunkedArray, name: str) -> list[Any]:
    if name in ("label", "predicted"):
        return values.cast(pa.string()).to_pylist()
    if pa.types.is_floating(values.type):
        return [_rounded(value) for value in values.to_pylist()]
    return [own if isinstance(own, int | str | list | None) else str(own) for own in values.to_pylist()]


def _rounded(value: float | None) -> float | None:
    if value is None or not math.isfinite(value):
        return None
    return float(f"{value:.{_DIGITS}g}") if abs(value) < 1000 else round(value, 2)
