"""The `textmine` command."""

from textmine_spark.cli.commands import main

__all__ = ["main"]
