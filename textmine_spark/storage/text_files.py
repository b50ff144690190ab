"""Text files as people save them."""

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
    return decoded(data).unicode_markup or ""


def decoded(data: bytes, encoding: str | None = None) -> UnicodeDammit:
    """Unicode by its byte order mark, or as UTF-8; else in `encoding`, else as Windows-1252 or Latin-1."""
    given = [encoding] if encoding else []
    # Without its mark, UTF-16 can pass for UTF-8.
    first = [name for name in given if name.startswith("utf") and b"\0" in data]
    return UnicodeDammit(data, first, user_encodings=["utf-8", *given, "windows-1252", "latin-1"])
