"""Libraries that are installed only on request."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from textmine_spark.errors import SettingsError

_EXTRA_OF = {"icu4py": "segment", "spacy": "pos"}


def is_installed(package: str) -> bool:
    return find_spec(package) is not None


def how_to_install(package: str) -> str:
    return f"pip install 'textmine-spark[{_EXTRA_OF[package]}]'"


def require_extra(package: str) -> None:
    if not is_installed(package):
        raise SettingsError(
            f"This needs {package}, on the driver and the executors: {how_to_install(package)}"
        )


def import_extra(module: str) -> Any:
    require_extra(module.partition(".")[0])
    return import_module(module)
