"""Flags that derive from a class of options. Their values stay text, for that class to check all at once."""

from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from textmine_spark.options.base import one_line


def flag_for(name: str, field: FieldInfo) -> click.Option:
    flag = name.replace("_", "-")
    told = one_line(field.description).replace("`", "'")
    if field.annotation is bool and not field.default:
        return click.Option([f"--{flag}"], is_flag=True, default=None, help=told)
    if field.annotation in (bool, bool | None):
        return click.Option([f"--{flag}/--no-{flag}"], default=None, help=told)
    if not field.is_required() and field.default not in (None, ()):
        shown = ",".join(map(str, field.default)) if isinstance(field.default, tuple) else field.default
        told += f" Default: {shown}."
    is_list = get_origin(field.annotation) is tuple
    return click.Option([f"--{flag}"], metavar=_placeholder(field), multiple=is_list, help=told)


def given_values(parsed: dict[str, Any]) -> dict[str, Any]:
    """The flags that were set. A list may be given with commas, or by repeating its flag."""
    given = {name: value for name, value in parsed.items() if value not in (None, ())}
    return {
        name: value[0] if isinstance(value, tuple) and len(value) == 1 else value
        for name, value in given.items()
    }


def split_leftovers(words: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
    """Tell arguments from flags that click did not know, to report those with the other faults."""
    arguments: list[str] = []
    flags: dict[str, str] = {}
    waiting = None
    for word in words:
        if word.startswith("-") and word.lstrip("-")[:1].isalpha():
            name, equals, value = word.lstrip("-").partition("=")
            flags[name] = value if equals else "true"
            waiting = None if equals else name
        elif waiting:
            flags[waiting], waiting = word, None
        else:
            arguments.append(word)
    if not arguments and (valued := [name for name, value in flags.items() if value != "true"]):
        arguments, flags[valued[-1]] = [flags[valued[-1]]], "true"
    return arguments, flags


def _placeholder(field: FieldInfo) -> str:
    if get_origin(field.annotation) is Literal:
        return "|".join(get_args(field.annotation))
    kind = str(field.annotation)
    return "TEXT" if "str" in kind else "NUMBER" if "float" in kind else "N"
