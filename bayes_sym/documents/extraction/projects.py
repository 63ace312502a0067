"""The file layout of documentation projects: source directories, Quarto, bookdown and MyST."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from bayes_sym.documents.extraction.scanner import Dialect
from bayes_sym.documents.extraction.suffixes import SUFFIXES
from bayes_sym.io.files import PathLike, read_text_any_encoding

_LATEX_SUFFIXES = (".tex", ".sty", ".ltx")
_EXCLUDED_DIRECTORIES = frozenset(("node_modules", "site-packages", "_site", "_book", "_build", "renv"))
_MYST_SYNTAX = re.compile(r"format_name: *myst|^(?:```+|:::+)\{[\w:-]+\}|\{(?:math|eq|ref)\}`", re.MULTILINE)


def find_documents(paths: Iterable[PathLike]) -> Iterator[str]:
    """Yield each file of `paths` unchanged, and the documents under each directory."""
    for path in (os.fspath(entry) for entry in paths):
        if not os.path.isdir(path):
            yield path
        for directory, subdirectories, names in os.walk(path):
            subdirectories[:] = sorted(
                name for name in subdirectories if name[0] != "." and name not in _EXCLUDED_DIRECTORIES
            )
            yield from (os.path.join(directory, name) for name in sorted(names) if name.lower().endswith(SUFFIXES))


def find_project_root(path: str, *config_names: str) -> str | None:
    """Return the nearest ancestor directory of `path` that contains a file of `config_names`."""
    for directory in Path(os.path.abspath(path)).parents:
        if any(os.path.isfile(directory / name) for name in config_names):
            return str(directory) if os.path.isabs(path) else os.path.relpath(directory)
    return None


def find_bookdown_index(path: str) -> str | None:
    """Return the index.Rmd that defines the macros of the chapter `path`, if `path` belongs to a bookdown project."""
    chapter = Path(path)
    if chapter.suffix.lower() != ".rmd" or chapter.stem == "index":
        return None
    index = chapter.with_stem("index")
    if index.is_file() and (
        chapter.with_name("_bookdown.yml").is_file() or "bookdown::" in read_text_any_encoding(index)
    ):
        return str(index)
    return None


def detect_dialect(path: str, text: str, search_project: bool) -> Dialect:
    if path.lower().endswith(_LATEX_SUFFIXES):
        return Dialect.LATEX
    if path.lower().endswith((".qmd", ".rmd")):
        return Dialect.MARKDOWN
    is_myst = _MYST_SYNTAX.search(text) or (search_project and find_project_root(path, "myst.yml", "_toc.yml"))
    return Dialect.MYST if is_myst else Dialect.MARKDOWN
