"""Find formulas, macro definitions, includes and headings in Markdown or LaTeX. Code and prices are skipped."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from bayes_sym.documents.extraction.macros import DEFINITION_COMMANDS

MAX_INLINE_LENGTH = 5_000

_DISPLAY_ENVIRONMENTS = (
    r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray|aligned|split)\*?"
)
_VERBATIM_ENVIRONMENTS = r"[vV]erbatim\*?|lstlisting|minted|comment|alltt|tikzpicture|filecontents\*?"
_SECTION_LEVELS = {"part": 0, "chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3}

_SOLUTION_NAMES = "proof|solution|soln?|answer"
_BLOCK_NAMES = f"{_SOLUTION_NAMES}|example|exercise|exr?|problem|question"
_RUN_IN_LEVEL = 7  # of a label such as "Example 2" or "Case 1"

# The name of each outer group selects the method `_scan_<name>`.
_COMMON_PATTERNS = (
    rf"(?P<environment>\\begin\s*\{{(?P<name>{_DISPLAY_ENVIRONMENTS})\}})",
    r"(?P<run_in_heading>(?:\*\*|\\text(?:bf|it)\{|\\paragraph\{|^|(?<=\. ))"
    r"(?:Example|Exercise|Problem|Case) +[\dIV]+\b)",
    r"(?P<solution_label>(?:\*\*?|\\(?:text(?:bf|it)|emph|paragraph\*?)\{|^)(?:Solution|Answer)\b)",
    rf"(?P<block>\\(?P<boundary>begin|end)\s*\{{(?:{_BLOCK_NAMES})\*?\}})",
    rf"(?P<macro>\\(?:{'|'.join(DEFINITION_COMMANDS)})(?![A-Za-z]))",
    r"(?P<display>\$\$|\\\[)",
    r"(?P<inline>\$|\\\()",
    r"(?P<passage>\\(?:item|paragraph)(?![A-Za-z])(?!\*?\{(?:Proof|Solution|Answer))|^\*\*(?!Proof|Solution|Answer)"
    r"(?=[^*\n]+(?:[.:]\*\*|\*\*[.:\n]))|\\(?:begin|end)\s*\{(?:remark|note)\*?\}|\\end\s*\{(?:enumerate|itemize)\})",
    r"(?P<command>\\(?:begin\{[A-Za-z*]+\}|[A-Za-z]+|.))",
)
_LATEX_PATTERNS = (
    r"(?P<comment>%[^\n]*)",
    rf"(?P<verbatim>\\begin\s*\{{(?P<raw>{_VERBATIM_ENVIRONMENTS})\}}|\\iffalse\b)",
    r"(?P<skip>\\(?:verb\*?|lstinline)(?P<bar>[^A-Za-z\s{])[^\n]*?(?P=bar)|\\(?:url|href|lstinline)\{[^{}\n]*\})",
    r"(?P<include>\\(?P<include_command>input|include|subfile|usepackage)\s*\{(?P<target>[^{}\n]+)\})",
    rf"(?P<section>\\(?P<level>{'|'.join(_SECTION_LEVELS)})\*?(?=\s*[\[{{]))",
    r"(?P<end>\\end\s*\{document\})",
    *_COMMON_PATTERNS,
)
_MARKDOWN_PATTERNS = (
    r"(?P<fence>^[ \t>]*(?:[-*+] +)?(?P<marks>```+|~~~+|:::+(?= *\{math\}))(?P<info>[^\n`]*)$)",
    r"(?P<heading>^#{1,6}(?=[ \t]))",
    r"(?P<underlined_heading>(?:\A|(?<=\n\n))(?=[^\s$\\`][^\n]*\n(?P<underline>=|-)(?P=underline){2,}[ \t]*$).)",
    r"(?P<division>^:::+(?P<attributes>[^\n]*))",
    r"(?P<indented>(?<=\n\n)(?:(?: {4}|\t)[^\n]*\n?)+)",
    r"(?P<verbatim><!--|<(?P<raw>pre|code|script|style)\b)",
    r"(?P<include>\{\{< *include +(?P<target>[^\s>]+) *>\}\})",
    r"(?P<math_role>\{math\}`(?P<role_content>[^`]+)`)",
    r"(?P<inline_code>\$`|`+)",
    r"(?P<escaped>\\\\[(\[])",
    *_COMMON_PATTERNS,
)
_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)", r"\\(": r"\\)", r"\\[": r"\\]", "$`": "`$", "$": "$"}
_LIST_ITEM = re.compile(r"\s*(?:[-*+>]\s|\w{1,3}[.)]\s|!!!|\?\?\?|:::|<|\[\^)")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_SENTENCE = re.compile(r"(?:^|\n)[*#A-Z][^\n$\\=]*?[a-z]{2} [a-z]{2,} [a-z]{2}")
_DEFINITION_TOKEN = re.compile(r"\\[A-Za-z@]+|\\.|[{}\n]|%[^\n]*", re.DOTALL)
_NEXT_GROUP = re.compile(r"\s*(?:%[^\n]*\s*)?[{\[#]")
_MYST_OPTIONS = re.compile(r"(?:\n[ \t]*:[\w-]+:[^\n]*)+|\n[ \t]*---\n.*?\n[ \t]*---", re.DOTALL)
_MYST_LABEL = re.compile(r"(?:label|name):[ \t]*(\S+)")
_MYST_EQUATION = re.compile(r"\S(?:[^\n]|\n(?![ \t]*\n))*")
# The attributes of a Quarto or bookdown division, or the name of a MyST directive, that is a scope of its own.
_BLOCK_ATTRIBUTES = re.compile(rf"#(?:exm|exr|sol|rem)-|[.{{:](?:{_BLOCK_NAMES}|remark)\b")
_SOLUTION_ATTRIBUTES = re.compile(rf"[.{{:#](?:{_SOLUTION_NAMES})\b")
# The directives of MyST, Sphinx and their theorem and exercise extensions whose body is Markdown.
_MYST_CONTAINER = re.compile(
    r"\{(?:prf:\w+|admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|exercise|"
    r"solution|dropdown|toggle|margin|sidebar|aside|topic|card|tab-set|tab-item|div)\}"
)


class Dialect(Enum):
    """A markup language. The value is the pattern that finds its next construct."""

    LATEX = "|".join(_LATEX_PATTERNS)
    MARKDOWN = "|".join(_MARKDOWN_PATTERNS)
    MYST = "|".join((r"(?P<comment>^%[^\n]*)", *_MARKDOWN_PATTERNS))


class RegionKind(Enum):
    DISPLAY = auto()
    INLINE = auto()
    UNCLOSED = auto()
    MACRO = auto()
    COMMENT = auto()
    INPUT = auto()  # a file that continues the current section
    CHAPTER_FILE = auto()  # \include and \subfile
    PACKAGE = auto()
    HEADING = auto()
    PASSAGE = auto()  # the start (level 1) or end (level 0) of a list item, remark or titled paragraph
    BLOCK_START = auto()  # of an example or exercise
    SOLUTION_START = auto()  # of a proof or solution, which is a block too
    SOLUTION_LABEL = auto()  # the word that starts a solution without an end
    BLOCK_END = auto()


class Region(NamedTuple):
    kind: RegionKind
    text: str  # the content without its delimiters
    line: int  # the line on which `text` starts
    start: int  # offsets in the source, delimiters included
    end: int
    level: int = 0  # of a heading; 0 is a chapter
    labels: tuple[str, ...] = ()


Regions = Iterator[Region]


class Scanner:
    """One pass over `text`. `aliases` maps each macro that opens a display, such as \\be, to those that close it.

    A macro that takes the whole display as its argument has no closers.
    """

    def __init__(self, text: str, dialect: Dialect, aliases: dict[str, tuple[str, ...]]) -> None:
        self.text, self.dialect, self.aliases = text, dialect, aliases
        self.is_latex = dialect is Dialect.LATEX
        self.offset = 0
        self._newline_offsets = [match.start() for match in re.finditer("\n", text)]
        self._absent_patterns: set[str] = set()
        self._container_ends: dict[int, bool] = {}  # by end offset, whether a closing fence ends a block
        self._open_divisions: list[bool] = []  # whether each is a block
        self._is_in_list = False
        self._list_scan_offset = 0

    def __iter__(self) -> Regions:
        pattern = re.compile(self.dialect.value, re.MULTILINE)
        while (match := pattern.search(self.text, self.offset)) and match.lastgroup != "end":
            self.offset = match.end()
            if match.lastgroup != "skip":
                yield from getattr(self, f"_scan_{match.lastgroup}")(match) or ()

    def _make_region(self, kind: RegionKind, match: re.Match[str], start: int, stop: int) -> Region:
        text = self.text[start:stop]
        opening_line = self.text[max(0, match.start() - 80) : match.end()].rpartition("\n")[2]
        if not self.is_latex and opening_line.lstrip().startswith(">"):
            text = re.sub(r"\n[ \t>]*>", "\n", text)
        return Region(kind, text, bisect_right(self._newline_offsets, start - 1) + 1, match.start(), self.offset)

    def _find_next(self, pattern: str, max_distance: int | None = None) -> re.Match[str] | None:
        """Return the next match of `pattern`. A failed unbounded search is cached, which keeps scanning linear."""
        if pattern in self._absent_patterns:
            return None
        stop = self.offset + (max_distance or len(self.text))
        match = re.compile(pattern, re.MULTILINE).search(self.text, self.offset, stop)
        if not match and not max_distance:
            self._absent_patterns.add(pattern)
        return match

    def _scan_comment(self, match: re.Match[str]) -> Regions:
        yield self._make_region(RegionKind.COMMENT, match, match.start() + 1, match.end())

    def _scan_section(self, match: re.Match[str]) -> Regions:
        level = _SECTION_LEVELS[match["level"]]
        yield self._make_region(RegionKind.HEADING, match, *match.span())._replace(level=level)

    def _scan_heading(self, match: re.Match[str]) -> Regions:
        yield self._make_region(RegionKind.HEADING, match, *match.span())._replace(level=len(match[0]))

    def _scan_underlined_heading(self, match: re.Match[str]) -> Regions:
        level = 1 if match["underline"] == "=" else 2
        yield self._make_region(RegionKind.HEADING, match, *match.span())._replace(level=level)

    def _scan_passage(self, match: re.Match[str]) -> Regions:
        level = int(not match[0].startswith(r"\end"))
        yield self._make_region(RegionKind.PASSAGE, match, *match.span())._replace(level=level)

    def _scan_division(self, match: re.Match[str]) -> Regions:
        if attributes := match["attributes"].strip():
            self._open_divisions.append(bool(_BLOCK_ATTRIBUTES.search(attributes)))
            if self._open_divisions[-1]:
                yield self._make_block_start(match)
        elif self._open_divisions and self._open_divisions.pop():
            yield self._make_region(RegionKind.BLOCK_END, match, *match.span())

    def _scan_run_in_heading(self, match: re.Match[str]) -> Regions:
        yield self._make_region(RegionKind.HEADING, match, *match.span())._replace(level=_RUN_IN_LEVEL)

    def _scan_block(self, match: re.Match[str]) -> Regions:
        is_end = match["boundary"] == "end"
        yield self._make_region(RegionKind.BLOCK_END, match, *match.span()) if is_end else self._make_block_start(match)

    def _scan_solution_label(self, match: re.Match[str]) -> Regions:
        yield self._make_region(RegionKind.SOLUTION_LABEL, match, *match.span())

    def _make_block_start(self, match: re.Match[str]) -> Region:
        kind = RegionKind.SOLUTION_START if _SOLUTION_ATTRIBUTES.search(match[0]) else RegionKind.BLOCK_START
        return self._make_region(kind, match, *match.span())

    def _scan_verbatim(self, match: re.Match[str]) -> Regions:
        name = re.escape(match["raw"] or "")
        end_tag = rf"\\end\s*\{{{name}\}}" if self.is_latex else f"</{name}>"
        if closer := self._find_next({"<!--": "-->", r"\iffalse": r"\\(?:fi|else)\b"}.get(match[0], end_tag)):
            self.offset = closer.end()
            if match[0] == "<!--":
                yield self._make_region(RegionKind.COMMENT, match, match.end(), closer.start())

    def _scan_include(self, match: re.Match[str]) -> Regions:
        command = match["include_command"] if self.is_latex else "input"
        kind = {"usepackage": RegionKind.PACKAGE, "input": RegionKind.INPUT}.get(command, RegionKind.CHAPTER_FILE)
        yield self._make_region(kind, match, *match.span("target"))

    def _scan_fence(self, match: re.Match[str]) -> Regions:
        if match.end() in self._container_ends:
            if self._container_ends[match.end()]:
                yield self._make_region(RegionKind.BLOCK_END, match, *match.span())
            return
        info = match["info"].strip()
        language = info.strip("{}. ").lower()
        closer = self._find_next(rf"^[ \t>]*{match['marks']}{match['marks'][0]}*[ \t]*$")
        if not closer:
            self.offset = len(self.text)
            yield self._make_region(RegionKind.UNCLOSED, match, *match.span("marks"))
        elif language in ("=latex", "=tex") or _MYST_CONTAINER.match(info):
            self._container_ends[closer.end()] = is_block = bool(_BLOCK_ATTRIBUTES.search(info))
            if is_block:
                yield self._make_block_start(match)
        else:
            self.offset = closer.end()
            if info.startswith("{math}"):
                yield from self._split_math_directive(match, closer.start())
            elif language == "math":
                yield self._make_region(RegionKind.DISPLAY, match, match.end(), closer.start())

    def _split_math_directive(self, match: re.Match[str], stop: int) -> Regions:
        """Yield the equations of a MyST math directive, which follow its options and are separated by blank lines."""
        options = _MYST_OPTIONS.match(self.text, match.end(), stop)
        labels = tuple(_MYST_LABEL.findall(options[0])) if options else ()
        start = options.end() if options else self.text.index("}", match.start("info")) + 1
        for equation in _MYST_EQUATION.finditer(self.text, start, stop):
            yield self._make_region(RegionKind.DISPLAY, match, *equation.span())._replace(labels=labels)

    def _scan_math_role(self, match: re.Match[str]) -> Regions:
        yield self._make_region(RegionKind.INLINE, match, *match.span("role_content"))

    def _scan_indented(self, match: re.Match[str]) -> None:
        """Skip indented lines as code, unless they belong to a list item."""
        for line in self.text[self._list_scan_offset : match.start()].split("\n"):
            if line.strip() and not line.startswith(("    ", "\t")):
                self._is_in_list = bool(_LIST_ITEM.match(line)) or (self._is_in_list and line[0] == " ")
        self._list_scan_offset = match.start()
        if self._is_in_list:
            self.offset = match.start() + 1

    def _scan_inline_code(self, match: re.Match[str]) -> Regions:
        if match[0] == "$`":
            yield from self._scan_inline(match)
            return
        closer = self._find_next(rf"(?<!`){match[0]}(?!`)|\n[ \t]*\n", MAX_INLINE_LENGTH)
        if closer and closer[0] == match[0]:
            self.offset = closer.end()

    def _scan_macro(self, match: re.Match[str]) -> Regions:
        self._skip_groups(match)
        yield self._make_region(RegionKind.MACRO, match, match.start(), self.offset)

    def _skip_groups(self, match: re.Match[str]) -> None:
        """Move to the end of the last group after the command `match`."""
        depth = 0
        self.offset = min(len(self.text), match.end() + MAX_INLINE_LENGTH)
        for token in _DEFINITION_TOKEN.finditer(self.text, match.end(), self.offset):
            depth += (token[0] == "{") - (token[0] == "}")
            if depth < 0 or (not depth and token[0] in ("}", "\n") and not _NEXT_GROUP.match(self.text, token.end())):
                self.offset = token.start() if depth else token.end()
                break

    def _scan_command(self, match: re.Match[str]) -> Regions:
        if closers := self.aliases.get(match[0]):
            yield self._read_display(match, "|".join(rf"{re.escape(closer)}(?![A-Za-z])" for closer in closers))
        elif closers is not None:
            self._skip_groups(match)
            yield self._make_region(RegionKind.DISPLAY, match, match.start(), self.offset)

    def _scan_environment(self, match: re.Match[str]) -> Regions:
        yield self._read_display(match, rf"\\end\s*\{{{re.escape(match['name'])}\}}", keep_opener=True)

    def _scan_display(self, match: re.Match[str]) -> Regions:
        region = self._read_display(match, r"(?<!\\)" + re.escape(_CLOSERS[match[0]]))
        if self.is_latex or match[0] == "$$" or region.kind is RegionKind.DISPLAY:
            yield region

    def _scan_escaped(self, match: re.Match[str]) -> Regions:
        return self._scan_display(match) if match[0][-1] == "[" else self._scan_inline(match)

    def _read_display(self, match: re.Match[str], closer_pattern: str, keep_opener: bool = False) -> Region:
        """Return the display that `match` opens. It is unclosed if a paragraph of prose precedes its closer."""
        closer = self._find_next(closer_pattern)
        blank_line = closer and _BLANK_LINE.search(self.text, match.end(), closer.start())
        if not closer or (blank_line and _SENTENCE.search(self.text, blank_line.start(), closer.start())):
            if closer and match[0] != "$$" and not keep_opener:
                self._absent_patterns.add(closer_pattern)
            return self._make_region(RegionKind.UNCLOSED, match, *match.span())
        self.offset = closer.end()
        start = match.start() if keep_opener else match.end()
        return self._make_region(RegionKind.DISPLAY, match, start, closer.start())

    def _scan_inline(self, match: re.Match[str]) -> Regions:
        closer = self._find_next(rf"(?<!\\){re.escape(_CLOSERS[match[0]])}|\n[ \t]*\n", MAX_INLINE_LENGTH)
        if not closer or closer[0].isspace():
            return
        if match[0] == "$" and not self.is_latex and self._is_price(match.end(), closer):
            return
        self.offset = closer.end()
        yield self._make_region(RegionKind.INLINE, match, match.end(), closer.start())

    def _is_price(self, start: int, closer: re.Match[str]) -> bool:
        content = self.text[start : closer.start()]
        if not content.strip() or "`" in content or self.text[closer.end() : closer.end() + 1].isdigit():
            return True
        if content[0].isdigit() and (content[-1] in " \n(" or re.search(r"(?<![\\{\w])[a-z]{3,} [a-z]{2}", content)):
            return "\\" not in content
        return content[0].isspace() != content[-1].isspace() and not re.search(r"[\\^_=<>]", content)
