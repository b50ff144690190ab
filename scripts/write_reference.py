"""Write docs/reference.md from the classes that define the options. A test keeps the two in step."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args, get_origin

from textmine_spark.batch.pipeline import PipelineOptions
from textmine_spark.options.base import Options, one_line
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
        shown = "" if field.default in (None, (), {}) else f"`{field.default}`"
        lines.append(f"| `{name}` | {'required' if field.is_required() else shown} | {meaning} |")
    return "\n".join(lines) + "\n"


def page() -> str:
    parts = [_OPENING, "## A pipeline\n", "A step's command takes the first five too.\n"]
    parts += [table(PipelineOptions, PipelineOptions.model_fields)]
    parts += ["## The tokenizer\n", table(TokenizeOptions, TokenizeOptions.model_fields)]
    shared = {*ColumnOptions.model_fields, *TokenizeOptions.model_fields}
    for kind, options in STEP_OPTIONS.items():
        tokenizer = " It takes the tokenizer's options." * issubclass(options, TokenizeOptions)
        parts += [f"## `{kind}`\n", f"{options.__doc__}{tokenizer}\n"]
        if own := [name for name in options.model_fields if name not in shared]:
            parts.append(table(options, own))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
