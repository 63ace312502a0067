"""Write output atomically, and never over a file that bayes-sym did not generate. Every command writes through here."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from bayes_sym.io.files import Content, PathLike, translate_file_errors
from bayes_sym.io.transaction import Transaction
from bayes_sym.runtime.errors import InputError

SIGNATURE = "Written by bayes-sym. The next run replaces this file."

FilePredicate = Callable[[Path], bool]


def append_signature(text: str, suffix: str) -> str:
    """Return `text` followed by `SIGNATURE` as a comment in the format `suffix`: "md", "html" or "tex"."""
    comment = f"% {SIGNATURE}" if suffix == "tex" else f"<!-- {SIGNATURE} -->"
    return f"{text.rstrip()}\n\n{comment}\n"


def has_signature(path: Path) -> bool:
    """Return whether the file at `path` contains `SIGNATURE`."""
    return SIGNATURE.encode() in path.read_bytes()


def check_replaceable(path: Path, is_generated: FilePredicate = has_signature) -> None:
    """Raise `InputError` if `path` is a non-empty file for which `is_generated` is false."""
    with translate_file_errors("write", path):
        if path.is_file() and path.stat().st_size and not is_generated(path):
            raise InputError(f"{path} was not written by bayes-sym; move it, or choose another output path")


def write_output_files(
    directory: PathLike,
    files: Mapping[str, Content] | Iterable[tuple[str, Content]],
    *,
    is_generated: FilePredicate = has_signature,
    obsolete_names: Iterable[str] = (),
) -> list[Path]:
    """Write all of `files` and delete `obsolete_names`, or change nothing. Return the paths written.

    Names are relative to `directory`. `files` may be a generator, so that one file at a time is in memory.
    An existing file is replaced only if `is_generated` accepts its path.
    """
    paths = []
    with Transaction(directory) as transaction:
        for name, content in files.items() if isinstance(files, Mapping) else files:
            paths.append(transaction.resolve_name(name))
            check_replaceable(paths[-1], is_generated)
            transaction.stage_file(name, content)
        transaction.commit(obsolete_names)
    return paths


def write_output_file(path: PathLike, content: Content, *, is_generated: FilePredicate = has_signature) -> Path:
    """Write `content` to `path` as `write_output_files` does, and return the path."""
    return write_output_files(Path(path).parent, {Path(path).name: content}, is_generated=is_generated)[0]
