"""Discover derivations by id, file or directory."""

from __future__ import annotations

import runpy
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from os import PathLike
from pathlib import Path

from bayes_sym.authoring.definitions import Definition, format_script_error
from bayes_sym.authoring.registry import load_bundled_entries
from bayes_sym.io.files import translate_file_errors
from bayes_sym.runtime.errors import InputError
from bayes_sym.runtime.timeouts import DEFAULT_TIMEOUT
from bayes_sym.verification.writeup import Writeup

Target = str | PathLike[str]


def verify(targets: Target | Iterable[Target] = (), *, timeout: float = DEFAULT_TIMEOUT) -> Iterator[Writeup]:
    """Run the derivations that `targets` name by id, file or directory; by default all the bundled ones."""
    return (definition.run(timeout) for definition in find_derivations(targets))


def find_derivations(targets: Target | Iterable[Target] = ()) -> list[Definition]:
    """Return the derivations that `targets` name, each once. Raise `InputError` if two share an id."""
    targets = [targets] if isinstance(targets, str | PathLike) else list(targets)
    if not targets:
        return list(get_bundled_derivations().values())
    definitions: dict[tuple[str, Path], Definition] = {}
    for target in targets:
        for definition in _resolve_target(target):
            definitions.setdefault((definition.id, Path(definition.script.__code__.co_filename).resolve()), definition)
    _reject_duplicate_ids(definitions.values())
    return list(definitions.values())


def get_bundled_derivations() -> dict[str, Definition]:
    """Return the bundled derivations by id, in the order of the reports."""
    return {id: entry for id, entry in load_bundled_entries().items() if isinstance(entry, Definition)}


def _resolve_target(target: Target) -> list[Definition]:
    if target in get_bundled_derivations():
        return [get_bundled_derivations()[str(target)]]
    path = Path(target)
    with translate_file_errors("read", path):
        is_directory, exists = path.is_dir(), path.exists()
        files = [path]
        if is_directory:
            files = [file for file in sorted(path.rglob("*.py")) if _is_derivation_file(file, path)]
    if not exists:
        matches = get_close_matches(str(target), get_bundled_derivations(), 3)
        advice = f"did you mean {' or '.join(matches)}?" if matches else "`bayes-sym verify --list` shows the ids"
        raise InputError(f"there is no derivation or file called {target}; {advice}")
    if not is_directory and path.suffix != ".py":
        raise InputError(f"{path} is not a Python file; for a document, use `bayes-sym audit`")
    definitions = [definition for file in files for definition in _load_file(file)]
    if not definitions:
        raise InputError(f"{path} holds no function marked @derivation(...)")
    return definitions


def _is_derivation_file(file: Path, directory: Path) -> bool:
    """Return whether `file` uses the decorator, without executing it. Hidden and installed packages are skipped."""
    if any(part.startswith(".") or part == "site-packages" for part in file.relative_to(directory).parts):
        return False
    return any(line.startswith((b"@derivation(", b"@bayes_sym.derivation(")) for line in file.read_bytes().splitlines())


def _load_file(file: Path) -> list[Definition]:
    """Execute `file`, and return the derivations that it defines rather than imports."""
    try:
        namespace = runpy.run_path(str(file))
    except (Exception, SystemExit) as error:
        raise InputError(format_script_error(error, str(file))) from None
    definitions = dict.fromkeys(value for value in namespace.values() if isinstance(value, Definition))
    local = [definition for definition in definitions if definition.script.__code__.co_filename == str(file)]
    _reject_duplicate_ids(local)
    return local


def _reject_duplicate_ids(definitions: Iterable[Definition]) -> None:
    for id, count in Counter(definition.id for definition in definitions).items():
        if count > 1:
            raise InputError(f"{count} derivations have the id {id}")
