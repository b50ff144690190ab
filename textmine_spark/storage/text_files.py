"""Small text files that users write, such as pipelines and stop lists."""

from pathlib import Path

from bs4 import UnicodeDammit

from textmine_spark.errors import SettingsError

LARGEST_BYTES = 20 * 2**20


def read_text_file(path: str | Path) -> str:
    """Read a local file saved as UTF-8, UTF-16 or Windows-1252."""
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > LARGEST_BYTES:
        raise SettingsError(f"{path} is larger than {LARGEST_BYTES >> 20} MB, the limit for a settings file.")
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
