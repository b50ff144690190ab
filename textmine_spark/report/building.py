"""Putting the page together."""

import re
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pyspark.sql import SparkSession

from textmine_spark.errors import InputError
from textmine_spark.report.methods import left_out_before, methods_paragraph
from textmine_spark.report.stored import finished_steps, views_of
from textmine_spark.storage.local import AnyPath, LocalPath
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.storage.records import read_record

FILE = "report.html"
_MARK = b'<meta name="generator" content="textmine-spark'
_SCRIPTS = (
    "dom",
    "figures",
    "charts",
    "cloud",
    "overview",
    "terms",
    "sentiment",
    "topics",
    "mixtures",
    "findings",
    "learning",
    "main",
)
_FOR_THE_SCRIPTS = ("name", "step", "settings", "seconds", "documents", "topic_model")


@dataclass
class Report:
    """In a notebook, it shows itself."""

    path: str
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        frame = (
            '<iframe sandbox="allow-scripts allow-downloads" width="100%" height="800" srcdoc="{}"></iframe>'
        )
        return str(Markup(frame).format(self.html))


def build_report(out: str | Path, *, text: bool = True) -> Report:
    """Write `report.html` again, from the tables stored in `out`. Without `text`, it quotes no document."""
    if is_remote(out):
        return write_report(HadoopPath.of(SparkSession.active(), out), text)
    return write_report(LocalPath(Path(re.sub("^file:(//)?", "", str(out))).expanduser().resolve()), text)


def is_remote(out: str | Path) -> bool:
    return bool(re.match(r"(?!file:)[A-Za-z][\w+.-]+:/", str(out)))


def write_report(out: AnyPath, with_text: bool = True) -> Report:
    if not (record := read_record(out / "run.json")):
        raise InputError(
            f"There is no run.json in {out}. Name the folder that a run had for its option 'out'."
        )
    refuse_foreign_report(out)
    with_text = with_text and record.get("report") != "no-text"
    steps = finished_steps(out, record)
    data = [
        {
            **{name: step.get(name) for name in _FOR_THE_SCRIPTS},
            "before": list(left_out_before(step)),
            "views": views_of(out, step, with_text),
        }
        for step in steps
    ]
    pages = Environment(loader=PackageLoader(__package__, "page"), autoescape=True, undefined=StrictUndefined)
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    pages.filters["setting"] = _setting
    html = pages.get_template("report.html").render(
        record=record,
        title=_title(steps, str(out)),
        steps=steps,
        data=data,
        methods=methods_paragraph(record, steps),
        with_text=with_text,
        library=Markup(_plotly()),
        script=Markup(
            "\n".join((Path(__file__).parent / f"page/{name}.js").read_text("utf-8") for name in _SCRIPTS)
        ),
    )
    (out / FILE).replace_with(html)
    return Report(str(out / FILE), html)


def has_own_report(out: AnyPath) -> bool:
    if not (out / FILE).exists():
        return False
    with (out / FILE).reading() as file, file.open("rb") as stream:
        return _MARK in stream.read(1000)


def refuse_foreign_report(out: AnyPath) -> None:
    if (out / FILE).exists() and not has_own_report(out):
        raise InputError(
            f"{out / FILE} was not written by textmine. Move it, or choose another output folder."
        )


def _plotly() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8")


def _title(steps: list[dict[str, Any]], out: str) -> str:
    paths = next(
        (step["input"]["paths"] for step in steps if step.get("rules") or "lengths" in step.get("views", ())),
        None,
    )
    paths = paths or [out]
    return paths[0].rstrip("/").rpartition("/")[2] + f" and {len(paths) - 1:,} more" * (len(paths) > 1)


def _setting(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
