"""A command for each step, and `run` for a pipeline."""

import logging
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from textmine_spark.batch.pipeline import Pipeline, step_kind
from textmine_spark.cli.flags import flag_for, given_values, split_leftovers
from textmine_spark.errors import SettingsError, TextmineError, did_you_mean
from textmine_spark.options.reading import PrepareOptions
from textmine_spark.options.runs import RunOptions
from textmine_spark.options.steps import STEP_OPTIONS
from textmine_spark.version import __version__

# Lazy, so that help and faults in the settings come at once.
lazy from textmine_spark.batch.session import start_spark
lazy from textmine_spark.batch.warm_up import warm_up
lazy from textmine_spark.cli.execute import execute
lazy from textmine_spark.report.building import build_report, is_remote

_LENIENT = {"ignore_unknown_options": True}
_QUIET = click.Option(["--quiet"], is_flag=True, help="Show only notices and errors.")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if command := self.commands.get(step_kind(cmd_name) or cmd_name.lower()):
            return command
        raise SettingsError(
            f"Unknown command '{cmd_name}'.{did_you_mean(cmd_name, self.commands)} "
            f"The commands are: {', '.join(self.commands)}."
        )


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 when done, 2 when the input or settings are at fault, and 1 otherwise."""
    commands = _Commands(
        "textmine",
        [*map(_step_command, STEP_OPTIONS), _run_command(), _report_command(), _warm_up_command()],
        help="Text mining as Spark batch jobs.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    try:
        click.version_option(__version__)(commands).main(arguments, "textmine")
    except TextmineError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(error.status)


def _step_command(kind: str) -> click.Command:
    options = STEP_OPTIONS[kind]
    own = {name: field for name, field in options.model_fields.items() if name in options.__annotations__}
    run = {name: field for name, field in RunOptions.model_fields.items() if name != "input"}
    fields = {"out": run["out"], **own, **options.model_fields, **PrepareOptions.model_fields, **run}
    words = click.Argument(["words"], nargs=-1, type=click.UNPROCESSED, metavar="INPUT...")
    return click.Command(
        kind,
        _LENIENT,
        partial(_run_step, kind),
        [words, *(flag_for(name, field) for name, field in fields.items()), _QUIET],
        f"{options.__doc__}\n\nINPUT is one or more files, folders or patterns, or table:NAME.",
    )


def _run_command() -> click.Command:
    parameters = [
        click.Argument(["file"]),
        click.Option(["--set", "pairs"], multiple=True, metavar="NAME=VALUE", help="The value of ${NAME}."),
        *(
            click.Option([f"--{name}"], help=f"Use this in place of the file's '{name}'.")
            for name in ("input", "out", "master", "report")
        ),
        *(flag_for(name, RunOptions.model_fields[name]) for name in ("force", "dry_run")),
        _QUIET,
    ]
    return click.Command("run", None, _run_file, parameters, "Run the steps of a YAML pipeline.")


def _report_command() -> click.Command:
    without = click.Option(["--no-text"], is_flag=True, help="Leave out the documents' text.")
    told = "Write OUT/report.html again, from the stored tables."
    return click.Command("report", None, _rebuild_report, [click.Argument(["out"]), without], told)


def _warm_up_command() -> click.Command:
    told = "Make later runs on this machine start faster. scripts/setup does this."
    return click.Command("warm-up", None, lambda: click.echo(warm_up()), help=told)


def _rebuild_report(out: str, no_text: bool) -> None:
    if is_remote(out):
        start_spark()
    click.echo(build_report(out, text=not no_text).path)


def _run_step(kind: str, words: tuple[str, ...], quiet: bool, **flags: Any) -> None:
    inputs, unknown = split_leftovers(words)
    step = {**given_values(flags), **unknown, "step": kind}
    run = {name: step.pop(name) for name in RunOptions.model_fields if name in step}
    _execute(Pipeline.check({**run, "input": inputs or None, "steps": [step]}), quiet)


def _run_file(file: str, pairs: tuple[str, ...], quiet: bool, **overrides: str | None) -> None:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise SettingsError(*(f"--set takes NAME=VALUE, not '{pair}'." for pair in malformed))
    variables = dict(pair.split("=", 1) for pair in pairs) | given_values(overrides)
    _execute(Pipeline.from_file(file, variables), quiet)


def _execute(pipeline: Pipeline, quiet: bool) -> None:
    logging.getLogger("textmine_spark").setLevel(logging.WARNING if quiet else logging.INFO)
    execute(pipeline, quiet)
