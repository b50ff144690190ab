"""Reading a pipeline's YAML file, and filling in its variables."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from textmine_spark.errors import SettingsError, did_you_mean
from textmine_spark.storage.text_files import read_text_file

# Aliases can make a small file stand for billions of values.
MOST_VALUES = 200_000
DEEPEST = 20

_VARIABLE = re.compile(r"\$\{(\w+)\}")
# Text from a web page has no-break spaces, which YAML does not take for layout.
_PASTED_SPACES = re.compile(r"(?m)(^|[:,-])[ \xa0]+")
_NULL_TAG = "tag:yaml.org,2002:null"
_OVERRIDDEN = ("input", "out", "text", "id", "master", "report", "force", "dry_run")


def read_pipeline_file(path: str | Path, variables: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Return the settings and their faults so far. Values stay as typed, so `no` and `007` are text."""
    try:
        root = yaml.compose(_PASTED_SPACES.sub(_plain_spaces, read_text_file(path)), yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or error
        place = f", line {mark.line + 1}" if mark else ""
        hint = " Indent with spaces." if "'\\t'" in str(problem) else ""
        hint += " Put a value with ${...} in quotes inside braces." if "got '{'" in str(problem) else ""
        raise SettingsError(f"{path}{place}: not valid YAML: {problem}.{hint}") from None
    except RecursionError:
        raise SettingsError(f"{path} nests deeper than {DEEPEST} levels.") from None
    if not isinstance(root, yaml.MappingNode):
        raise SettingsError(f"{path} is not a pipeline. It needs the keys input, out and steps.")
    builder = _Builder(path)
    settings = builder.build(root, 0)
    return with_variables(settings, variables, builder.faults), builder.faults


def _plain_spaces(match: re.Match[str]) -> str:
    return match[0].replace("\xa0", " ")


class _Builder:
    def __init__(self, path: str | Path) -> None:
        self.path, self.values = path, 0
        self.faults: list[str] = []

    def build(self, node: yaml.Node, depth: int) -> Any:
        self.values += 1
        if self.values > MOST_VALUES or depth > DEEPEST:
            raise SettingsError(f"{self.path} expands beyond {MOST_VALUES:,} values or {DEEPEST} levels.")
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag == _NULL_TAG else node.value
        if isinstance(node, yaml.SequenceNode):
            # In a list of stop words, null is a word.
            return [
                item.value if item.tag == _NULL_TAG else self.build(item, depth + 1) for item in node.value
            ]
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, value = str(self.build(key_node, depth + 1)), self.build(value_node, depth + 1)
            if key == "<<" and isinstance(value, dict):
                merged |= value
            elif key in own:
                self.faults.append(f"Line {key_node.start_mark.line + 1}: '{key}' is given twice.")
            else:
                own[key] = value
        return merged | own


def with_variables(settings: dict[str, Any], given: Mapping[str, Any], faults: list[str]) -> dict[str, Any]:
    """Fill in each `${name}`. A given name that no value uses must be one of the pipeline's own keys."""
    defaults = settings.pop("variables", None) or {}
    if not isinstance(defaults, dict):
        faults.append("'variables' must map names to values.")
        defaults = {}
    values = {**defaults, **given}

    def value_of(match: re.Match[str]) -> str:
        name = match[1]
        if values.get(name) is None:
            faults.append(f"The variable {match[0]} has no value. Give it one with --set {name}=VALUE.")
            return match[0]
        return str(values[name])

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(item) for key, item in value.items()}
        if isinstance(value, list):
            return [filled(item) for item in value]
        return _VARIABLE.sub(value_of, value) if isinstance(value, str) else value

    written = set(_VARIABLE.findall(repr(settings)))
    overrides = {name: value for name, value in given.items() if name in _OVERRIDDEN and name not in written}
    settings = (
        filled({key: value for key, value in settings.items() if key.lower() not in overrides}) | overrides
    )
    for name in sorted(given.keys() - written - overrides.keys()):
        faults.append(
            f"--set {name}: the pipeline has no such variable.{did_you_mean(name, [*written, *_OVERRIDDEN])}"
        )
    return settings
