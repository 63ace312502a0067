"""Load the formulas of a file and of the files that it includes, and apply its `bayes-sym:` directives."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from bayes_sym.documents.extraction.formulas import Formula, Location, ScopeStack
from bayes_sym.documents.extraction.macros import MacroTable
from bayes_sym.documents.extraction.projects import detect_dialect, find_bookdown_index, find_project_root
from bayes_sym.documents.extraction.scanner import Dialect, Region, RegionKind, Scanner
from bayes_sym.documents.extraction.suffixes import SUFFIXES
from bayes_sym.documents.extraction.tex_tokens import join_tokens, tokenize
from bayes_sym.io.files import decode_text, read_text_any_encoding, translate_file_errors
from bayes_sym.parsing import read_assumptions
from bayes_sym.runtime.errors import InputError

MAX_BYTES = 100_000_000
MAX_INCLUDE_DEPTH = 20

_MAX_PROSE_LENGTH = 300
_DIRECTIVE = re.compile(r"\s*%*\s*bayes-sym\s*:\s*(\w*)(.*)", re.DOTALL | re.IGNORECASE)
_DISPLAY_OPENER = re.compile(r"\\begin\s*\{(?:eq|align|gather|multline)[a-z*]*\}|\\\[")
_LATEX_LABEL = re.compile(r"\\(?:label|tag)\s*\{([^{}]*)\}")
_BOOKDOWN_LABEL = re.compile(r"\(\\#(eq:[\w/-]+)\)")
_TRAILING_LABEL = re.compile(r"\s*\{#(eq-[^\s}]+)| *\(([\w:.-]+)\) *$", re.MULTILINE)  # Quarto, MyST
_PROSE_END = re.compile(r"\$|\\[\[(]|\\begin|<!--|(?<=[^\\\d])%|```")


class Document(NamedTuple):
    formulas: list[Formula]
    warnings: list[str]


def load_document(path: str) -> Document:
    loader = _Loader(path)
    if index_path := find_bookdown_index(path):
        loader.load_macros(index_path)
    loader.load_file(path)
    return Document(loader.formulas, loader.warnings)


def list_included_paths(path: str) -> set[Path]:
    """Return the files that the document `path` includes, without expanding its formulas."""
    loader = _Loader(path, skips_formulas=True)
    loader.load_file(path)
    return loader.loaded_paths - {Path(path).resolve()}


def load_isolated_document(name: str, data: bytes) -> Document:
    """Load the file contents `data` without any access to the file system. Each include gives a warning."""
    if not name.lower().endswith(SUFFIXES):
        raise InputError(f"cannot read {name}: expected one of the suffixes {', '.join(SUFFIXES)}")
    if len(data) > MAX_BYTES:
        raise InputError(f"cannot read {name}: expected at most {MAX_BYTES // 10**6} MB")
    loader = _Loader(name, is_isolated=True)
    loader.load_source(decode_text(data, name), name)
    return Document(loader.formulas, loader.warnings)


class _Loader:
    def __init__(self, main_path: str, is_isolated: bool = False, skips_formulas: bool = False) -> None:
        self.main_path, self.is_isolated, self.skips_formulas = main_path, is_isolated, skips_formulas
        self.macros = MacroTable()
        self.scopes = ScopeStack()
        self.display_aliases: dict[str, tuple[str, ...]] = {}
        self.formulas: list[Formula] = []
        self.warnings: list[str] = []
        self.loaded_paths: set[Path] = set()
        self.assumptions: tuple[str, ...] = ()
        self.mode = "on"  # the last directive: "ignore" silences the next equation, "off" all that follow
        self.include_depth = 0

    def load_macros(self, path: str) -> None:
        """Register the macros of the Markdown file `path`, without loading its formulas."""
        for region in Scanner(_read_source(path), Dialect.MARKDOWN, self.display_aliases):
            if region.kind in (RegionKind.MACRO, RegionKind.DISPLAY, RegionKind.INLINE):
                self._define_macros(region.text)

    def load_file(self, path: str) -> None:
        text = _read_source(path)
        self.loaded_paths.add(Path(path).resolve())
        self.load_source(text, path)

    def load_source(self, text: str, path: str) -> None:
        if path.lower().endswith(".ipynb"):
            for cell, source in _read_markdown_cells(path, text):
                self._load_text(source, path, cell)
        else:
            self._load_text(text, path, None)

    def _load_text(self, text: str, path: str, cell: int | None) -> None:
        dialect, prose, end = detect_dialect(path, text, search_project=not self.is_isolated), "", 0
        for region in Scanner(text, dialect, self.display_aliases):
            location = Location(path, cell, region.line)
            prose, end = (prose + text[end : region.start])[-_MAX_PROSE_LENGTH:], region.end
            match region.kind:
                case RegionKind.COMMENT:
                    self._apply_directive(region.text, location)
                case RegionKind.MACRO:
                    self._define_macros(region.text)
                case RegionKind.INPUT | RegionKind.CHAPTER_FILE | RegionKind.PACKAGE:
                    self._include_file(region, location)
                case RegionKind.HEADING:
                    self.scopes.open_section(region.level)
                case RegionKind.PASSAGE:
                    self.scopes.set_passage(is_open=bool(region.level))
                case RegionKind.BLOCK_START:
                    self.scopes.open_block()
                case RegionKind.SOLUTION_START:
                    self.scopes.open_solution()
                case RegionKind.SOLUTION_LABEL:
                    self.scopes.reopen_block()
                case RegionKind.BLOCK_END:
                    self.scopes.close_block()
                case RegionKind.UNCLOSED if dialect is Dialect.LATEX:
                    raise InputError(f"{location}: {region.text} is never closed")
                case _ if not self.skips_formulas:
                    self._add_formula(region, location, prose, text[end : end + _MAX_PROSE_LENGTH])
                    prose = ""

    def _define_macros(self, text: str) -> None:
        try:
            self.macros.expand_tokens(tokenize(text))
        except InputError:
            return
        if not re.search(r"\\(?:begin|end|\[|\])", text):
            return
        bodies = {name: join_tokens(macro.body) for name, macro in self.macros.definitions.items()}
        for name, body in bodies.items():
            if opener := _DISPLAY_OPENER.match(body):
                closer = opener[0].replace("begin", "end").replace("[", "]")
                closers = (closer, *(other for other in bodies if bodies[other].endswith(closer)))
                self.display_aliases[name] = () if closer in body else closers

    def _apply_directive(self, comment: str, location: Location) -> None:
        if not (match := _DIRECTIVE.fullmatch(comment)):
            return
        keyword, argument = match[1].lower(), match[2].strip()
        if keyword == "assume":
            try:
                read_assumptions(argument or "?")
            except InputError as error:
                raise InputError(f"{location}: cannot parse the assumption: {error}") from None
            self.assumptions += (argument,)
        elif keyword == "ignore" and self.formulas and _get_end_location(self.formulas[-1]) == location:
            last = self.formulas[-1]
            self.formulas[-1] = last._replace(silenced_lines=frozenset(token.line for token in last.tokens))
        elif keyword in ("ignore", "off", "on"):
            self.mode = keyword
        else:
            raise InputError(f"{location}: expected assume, ignore, off or on after 'bayes-sym:', not '{keyword}'")

    def _include_file(self, region: Region, location: Location) -> None:
        """Load an included file. A name without a document suffix gets .tex or .sty, so no other file type is read."""
        name = region.text.strip()
        if region.kind is RegionKind.PACKAGE:
            name += ".sty"
        elif not name.lower().endswith((*SUFFIXES, ".sty")):
            name += ".tex"
        directories = [] if self.is_isolated else [os.path.dirname(self.main_path), os.path.dirname(location.path)]
        if directories and name.startswith("/") and self.main_path.lower().endswith(".qmd"):
            directories, name = [find_project_root(self.main_path, "_quarto.yml") or directories[0]], name.lstrip("/")
        path = next(filter(os.path.isfile, (os.path.join(directory, name) for directory in directories)), None)
        if path is None:
            if region.kind is not RegionKind.PACKAGE:
                self.warnings.append(f"{location}: cannot find the included file {name}; it is skipped")
        elif Path(path).resolve() not in self.loaded_paths:
            if self.include_depth >= MAX_INCLUDE_DEPTH:
                raise InputError(f"{location}: includes are nested more than {MAX_INCLUDE_DEPTH} levels deep")
            if region.kind is RegionKind.CHAPTER_FILE:
                self.scopes.open_section(0)
            self.include_depth += 1
            self.load_file(os.path.normpath(path))
            self.include_depth -= 1

    def _find_silenced_lines(self, region: Region, location: Location) -> frozenset[int]:
        """Apply the directives inside the formula `region`. Return the numbers of its silenced lines."""
        lines = set()
        for line, row in enumerate(region.text.split("\n"), region.line):
            comment = re.search(r"(?<!\\)%\s*bayes-sym\s*:.*", row)
            if self.mode != "on" or (comment and re.search(r":\s*ignore", comment[0])):
                lines.add(line)
            elif comment:
                self._apply_directive(comment[0], location._replace(line=line))
        return frozenset(lines)

    def _add_formula(self, region: Region, location: Location, text_before: str, text_after: str) -> None:
        is_display = region.kind is RegionKind.DISPLAY
        silenced_lines = self._find_silenced_lines(region, location)
        tokens, message = [], ""
        if region.kind is RegionKind.UNCLOSED:
            message = f"{region.text} is never closed"
        else:
            try:
                tokens = self.macros.expand_tokens(tokenize(_BOOKDOWN_LABEL.sub("", region.text), region.line))
            except InputError as error:
                message = str(error)
        if self.mode == "ignore" and (is_display or re.search(r"=|\\approx|\\propto", region.text)):
            self.mode = "on"
        labels = [*region.labels, *_LATEX_LABEL.findall(region.text), *_BOOKDOWN_LABEL.findall(region.text)]
        if trailing_label := _TRAILING_LABEL.match(text_after):
            labels.append(trailing_label[1] or trailing_label[2])
        formula = Formula(
            location=location,
            tokens=tokens,
            is_display=is_display,
            scope=self.scopes.scope,
            passage=self.scopes.passage,
            text_before=text_before,
            text_after=_PROSE_END.split(text_after)[0],
            labels=tuple(labels),
            assumptions=self.assumptions,
            silenced_lines=silenced_lines,
            error=message,
        )
        self.formulas.append(formula)


def _get_end_location(formula: Formula) -> Location:
    return formula.location._replace(line=formula.tokens[-1].line) if formula.tokens else formula.location


def _read_source(path: str) -> str:
    with translate_file_errors("read", path):
        if not Path(path).is_file() and Path(path).exists() or Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"cannot read {path}: expected a regular file of at most {MAX_BYTES // 10**6} MB")
    return read_text_any_encoding(path)


def _read_markdown_cells(path: str, text: str) -> list[tuple[int, str]]:
    """Return the number and source of each Markdown cell of the notebook `text`."""
    try:
        cells = enumerate(json.loads(text)["cells"], 1)
        return [(number, "".join(cell["source"])) for number, cell in cells if cell["cell_type"] == "markdown"]
    except json.JSONDecodeError as error:
        raise InputError(f"cannot read {path}: line {error.lineno} is not valid JSON ({error.msg})") from None
    except (KeyError, TypeError, RecursionError):
        raise InputError(f"cannot read {path}: it is not a Jupyter notebook of format 4") from None
