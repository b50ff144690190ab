"""Faults of the input that only a running task finds."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from textmine_spark.errors import InputError
from textmine_spark.storage.paths import shown

_OURS = re.compile(r"(?m)^textmine_spark\.errors\.\w+: (.+)")
_DAMAGED = re.compile(r"\[(?:FAILED_READ_FILE|CANNOT_READ_FILE_FOOTER)[\w.]*\] .*?file:? (\w+:/.*?)\. ")


@contextmanager
def naming_faults_in_tasks() -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        if ours := _OURS.search(told(error)):
            raise InputError(ours[1]) from None
        if not (damaged := _DAMAGED.search(told(error))):
            raise
        raise InputError(
            f"Cannot read {shown(unquote(damaged[1]))}: it is damaged, gone or not Parquet. "
            "If it is in another format, name that with the option 'format'."
        ) from None


def told(error: Exception) -> str:
    return f"{error}\n{getattr(error, '_stackTrace', '')}"


def first_line(error: Exception) -> str:
    return re.split(r" SQLSTATE|\n", str(error).strip())[0]
