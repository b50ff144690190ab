"""What all options share: validation with plain messages, and their use as keyword arguments."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from textmine_spark.errors import SettingsError, did_you_mean


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True
    )

    @classmethod
    def check(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, and report all their faults at once. None stands for the default."""
        given = {
            name: value for name, value in values.items() if value is not None or name not in cls.model_fields
        }
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise SettingsError(*dict.fromkeys(cls._describe(error))) from None

    @classmethod
    def _describe(cls, error: ValidationError) -> Iterator[str]:
        for fault in error.errors():
            name = str(fault["loc"][0]) if fault["loc"] else ""
            if fault["type"] == "extra_forbidden":
                hint = did_you_mean(name, cls.model_fields) or f" Known: {', '.join(cls.model_fields)}."
                yield f"Unknown option '{name}'.{hint}"
            elif fault["type"] == "missing":
                yield f"Option '{name}' is required."
            elif fault["type"] == "value_error":
                yield (f"Option '{name}': " if name else "") + str(fault["ctx"]["error"])
            else:
                choices = [c for c in get_args(cls.model_fields[name].annotation) if isinstance(c, str)]
                wanted = fault["msg"].removeprefix("Input ").partition(", unable")[0]
                given = fault["input"]
                yield f"Option '{name}' {wanted}, not {given!r:.80}.{did_you_mean(str(given), choices)}"


def takes[Function: Callable[..., Any]](options: type[Options]) -> Callable[[Function], Function]:
    """Show the fields of `options` in the signature and help of a function that ends in `**options`."""

    def describe(function: Function) -> Function:
        signature = inspect.signature(function)
        parameters = list(signature.parameters.values())[:-1]
        lines = [inspect.cleandoc(function.__doc__ or ""), "", "Options:"]
        for name, field in options.model_fields.items():
            if name in signature.parameters:
                continue
            default = inspect.Parameter.empty if field.is_required() else field.default
            parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default))
            lines.append(f"    {name}: {one_line(field.description)}")
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        function.__doc__ = "\n".join(lines)
        return function

    return describe


def checked_beside_model[Checked: Options](
    kind: type[Checked], model: object, options: dict[str, Any]
) -> Checked:
    """For functions that take a model itself, where the option names its folder."""
    return kind.check({**options, "model": None if model is None else "given"})


def one_line(description: str | None) -> str:
    return " ".join((description or "").split())


def names_a_file(entry: str) -> bool:
    """Tells a file from a word in a list that may hold both, without asking what the working folder holds."""
    return bool(re.search(r"(?i)^[.~]*/.|\.(txt|csv|tsv)$", entry))


def _files_exist(entries: tuple[str, ...]) -> tuple[str, ...]:
    for entry in filter(names_a_file, entries):
        if not Path(entry).expanduser().is_file():
            raise ValueError(f"the file '{entry}' does not exist.")
    return entries


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


def _as_list(value: Any) -> Any:
    if isinstance(value, Path):
        return [str(value.absolute())]
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return [value] if isinstance(value, int | float) else value


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _path_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


# One value, a list, or values separated by commas.
Listed = BeforeValidator(_as_list)
# One value or a list, where a value may hold commas.
OneOrMore = BeforeValidator(_one_or_more)
AnyCase = BeforeValidator(_lowered)
PathAllowed = BeforeValidator(_path_as_text)
Seed = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Location = Annotated[str, PathAllowed, Field(min_length=1)]
WordsOrFiles = Annotated[tuple[Annotated[str, PathAllowed], ...], Listed, AfterValidator(_files_exist)]
