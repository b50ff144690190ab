"""Write docs/reference.md from the classes that define the options. A test keeps the two in step."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args, get_origin

from textmine_spark.batch.pipeline import PipelineOptions
from textmine_spark.options.base import Options, one_line
from textmine_spark.options.reading import PrepareOptions, ReadOptions
from textmine_spark.options.steps import STEP_OPTIONS
from textmine_spark.options.text import ColumnOptions, TokenizeOptions

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"

_OPENING = """# Options

`scripts/write_reference.py` writes this page. An option has one name everywhere: `max_terms` in Python and
YAML is `--max-terms` on the command line. A list may be written with commas.
"""


def table(options: type[Options], names: Iterable[str]) -> str:
    lines = ["| Option | Default | Meaning |", "| --- | --- | --- |"]
    for name in names:
        field = options.model_fields[name]
        meaning = one_line(field.description)
        if get_origin(field.annotation) is Literal:
            meaning += f" One of {', '.join(f'`{choice}`' for choice in get_args(field.annotation))}."
        default = ",".join(map(str, field.default)) if isinstance(field.default, tuple) else field.default
        shown = "" if default in (None, "", {}) else f"`{default}`"
        lines.append(f"| `{name}` | {'required' if field.is_required() else shown} | {meaning} |")
    return "\n".join(lines) + "\n"


def page() -> str:
    parts = [_OPENING]
    sections = [
        (
            "A pipeline",
            "A step's command takes these too, but for `steps`, `tokenize` and `spark`.",
            PipelineOptions,
            (ReadOptions, PrepareOptions),
        ),
        ("Reading", "For a pipeline, a step's command and `tm.read_corpus`.", ReadOptions, ()),
        ("Preparing", "For those, and also for one step of a pipeline and `tm.prepare`.", PrepareOptions, ()),
        ("The tokenizer", "For the steps that name them below.", TokenizeOptions, ()),
    ]
    for title, use, options, elsewhere in sections:
        names = [
            name
            for name in options.model_fields
            if not any(name in other.model_fields for other in elsewhere)
        ]
        parts += [f"## {title}\n", f"{use}\n", table(options, names)]
    shared = {*ColumnOptions.model_fields, *TokenizeOptions.model_fields}
    for kind, options in STEP_OPTIONS.items():
        taken = [f"`{name}`" for name in TokenizeOptions.model_fields if name in options.model_fields]
        tokenizer = "options" if issubclass(options, TokenizeOptions) else ", ".join(taken)
        told = f" It takes the tokenizer's {tokenizer}." * bool(tokenizer)
        parts += [f"## `{kind}`\n", f"{options.__doc__}{told}\n"]
        if own := [name for name in options.model_fields if name not in shared]:
            parts.append(table(options, own))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
