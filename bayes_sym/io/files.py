"""Read text files, and report file system errors as `InputError`."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bayes_sym.runtime.errors import InputError

PathLike = str | os.PathLike[str]
Content = str | bytes


@contextmanager
def translate_file_errors(action: str, path: PathLike) -> Iterator[None]:
    """Convert `OSError` and `UnicodeDecodeError` to an `InputError` that names `action`, `path` and the cause."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {action} {os.fspath(path)}: {error.strerror or error}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"cannot {action} {os.fspath(path)}: line {line} is not UTF-8; save it as UTF-8") from None


def read_text(path: PathLike) -> str:
    """Return the contents of the UTF-8 file at `path`, without a byte order mark."""
    with translate_file_errors("read", path):
        return Path(path).read_text("utf-8-sig")


def read_text_any_encoding(path: PathLike) -> str:
    """Return the contents of the UTF-8, UTF-16 or cp1252 file at `path`, with newlines normalized to LF."""
    with translate_file_errors("read", path):
        return decode_text(Path(path).read_bytes(), path)


def decode_text(data: bytes, path: PathLike) -> str:
    """Decode `data` as `read_text_any_encoding` does. `path` names it in the error message."""
    try:
        text: str | None = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from bs4 import UnicodeDammit

        text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"cannot read {os.fspath(path)}: it is not a text file, or it contains NUL bytes")
    return io.StringIO(text, newline=None).read()
