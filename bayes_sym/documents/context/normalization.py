"""Rewrite notation that occurs only in documents into notation that the parser accepts."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from bayes_sym.parsing.matrices.tokens import tokenize_matrices
from bayes_sym.parsing.spellings import BOLD_COMMAND, LETTERS, SIZE_COMMAND, WORDS

TRANSPOSE = r"\^\s*(?:\\top|\\intercal|\{?\\(?:math|text)[a-z]*\s*\{T\}\}?|\{\s*\\(?:top|intercal|!\\top|rm T|sf T)\})"

GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_SCRIPT = rf"(?:{GROUP}|\\(?:mathrm|text)\{{\w+\}}|\\[A-Za-z]+|\w)"
_LETTER = r"(?:\\[A-Za-z]+|(?<![\\A-Za-z])[A-Za-z])"
_VARIABLE = rf"(?:\\[A-Za-z]++|[A-Za-z])(?:_{_SCRIPT})?"
_BOUNDS = rf"\s*_\s*{_SCRIPT}\s*\^\s*{_SCRIPT}"
_DIFFERENTIAL = r"(?:(?:\\mathop\s*)?\\mathrm\s*\{d\}|d)"
_LETTER_RUN = re.compile(
    r"\\(?:text[a-z]*|mbox|operatorname\*?|math[a-z]+|begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+|[A-Za-z]+[0-9]?"
)
_VARIANT_GLYPH = re.compile(r"\\var(epsilon|phi|theta|rho)(?![a-z])|\\math(?:cal|scr)\s*\{([A-Z])\}")
_OPENING_BRACKET = re.compile(rf"\s*(?:{SIZE_COMMAND})?[(\[]")
_ABBREVIATION = re.compile(r"[A-Z]{3,}|[A-Z][a-z]{2,}|[a-z]{4,}|SS|SE|SD|KL|LL|BF|LR|CI|MS|Pr")
# A superscript that is an index or a label, as in x^{(t+1)} and θ^{old}.
_UPPER_INDEX = (
    r"\^\s*(?:\{\s*\(\s*(?P<index>\w|\\tau|(?:[tkNn]|\\tau)\s*[+-]\s*1)\s*\)\s*\}"
    r"|(?P<brace>\{)?\(?(?:\\(?:text|mathrm)\{|\\rm )(?P<label>[A-Za-z]{2,})\}?\)?(?(brace)\})"
    r"|\{\(?(?P<word>old|new)\)?\})"
)
_PRIMED_VECTOR = re.compile(rf"({BOLD_COMMAND}(?:\{{(?:\\mathrm\{{)?)?[a-z]\}}*)'(\}}*)(?![_'])")
_POWER_CALL = re.compile(rf"({_LETTER})\^(\d|\{{\d\}})(\({_VARIABLE}\))")
_COMMAND_CALL = re.compile(rf"\\([A-Za-z]+)\s*(?:{SIZE_COMMAND})?\(")


def _merge_indices(match: re.Match[str]) -> str:
    """Return one subscript for the `_UPPER_INDEX` of `match` and its subscript, if it has one."""
    script = match.groupdict().get("script", "")
    lower = script[1:-1] if script.startswith("{") else script
    upper = match["index"] or rf"\mathrm{{{match['label'] or match['word']}}}"
    return f"_{{{lower},{upper}}}" if lower else f"_{{{upper}}}"


def _name_dot_index(match: re.Match[str]) -> str:
    """Return the subscript of y_{·j} with a label for the dot."""
    return ",".join(filter(None, (match[1], r"\mathrm{all}", match[2])))


_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\text[a-z]*\s*\{\s*(\\text[a-z]*\s*\{[^{}]*\})\s*\}", r"\1"),
        (r"\\textsc(?![a-z])", r"\\mathrm"),
        (r"\\(?:bm|boldsymbol|mathbf)\s*\{\s*\\math(?:rm|bf|it)\s*\{(\\?[A-Za-z]+)\}\s*\}", r"\\mathbf{\1}"),
        (r"(\\(?:mathrm|text|operatorname)\{d\})\s*\{((?:[^{}]|\{[^{}]*\})*)\}", r"\1 \2 "),
        (rf"\\arg\s*\{{\s*(\\m(?:ax|in)\s*_{_SCRIPT})\s*\}}", r"\\arg\1"),
        (r"\{\s*(\\arg\s*\\m(?:ax|in)|\\operatorname\*?\{arg\s*m(?:ax|in)\})\s*\}", r"\1"),
        (rf"(?<=[}})])\s*\{{d\{{({_LETTER})\}}\}}", r" d \1 "),
        (rf"([fghpqP]|\\mathcal\{{[A-Z]\}})\{{(\([^{{}}]*(?:{GROUP}[^{{}}]*)*\))\}}", r"\1\2"),
        (r"(?:\\(?:text|mathrm)\s*\{\s*const(?:ant)?\.?\s*\}|(?<![A-Za-z{])const(?:ant)?\b)", r"\\mathrm{cst}"),
        (rf"(?<![\\A-Za-z])([fghFGQ])((?:_{_SCRIPT})?)\^\{{-1\}}(?=\s*(?:\\left)?\()", r"\\mathrm{\1inv}\2"),
        (r"_(?:\*|\\(?:ast|star)\b|\{\s*(?:\*|\\ast|\\star)\s*\})", r"_{\\mathrm{ast}}"),
        (rf"_\s*(?P<script>{_SCRIPT})\s*{_UPPER_INDEX}", _merge_indices),
        (rf"{_UPPER_INDEX}\s*_\s*(?P<script>{_SCRIPT})", _merge_indices),
        (rf"(?<=[A-Za-z}}])(?<!\\psi){_UPPER_INDEX}", _merge_indices),
        (r"[_^]\{\s*\\(?:setminus|backslash)\s*(\w)\s*\}", r"_{\\mathrm{except},\1}"),
        (r"_(?:\\(perp|parallel)\b|\{\s*\\(perp|parallel)\s*\})", r"_{\\mathrm{\1\2}}"),
        (r"\\#\s*(?=\\text)|_\{\s*\}", ""),
        (r"(?<!\\sum)(?<!\\prod)_\{([\w +-]+):([\w +-]+)\}", r"_{\1,\\mathrm{to},\2}"),
        (r"(?<=_\{)([a-z]?),?\s*\\(?:cdot|bullet)\s*,?([a-z]?)(?=\})", _name_dot_index),
        (r"\\(?:operatorname|mathrm|text)\{logit\}\s*\^\{-1\}", r"\\operatorname{expit}"),
        (r"\\(?:text|mathrm)\s*\{\s*(?:bits?|nats?)\s*\}$", ""),
        (r"\\(?:text[a-z]*|mbox)\s*\{\s*([A-Za-z]+(?:[ -][A-Za-z]+)+)\s*\}", lambda words: _join_words(words[1])),
        (  # the prime of an integrand (...)' du
            rf"(\((?:[^()]|\([^()]*\))*\))'(?=\s*{_DIFFERENTIAL}\s*(\\[A-Za-z]+|[A-Za-z]))",
            r"\\left(\\frac{d}{d \2} \1\\right)",
        ),
        (  # an integrand that ends in an evaluation bar
            rf"(\\int{_BOUNDS})((?:(?!\\int)[^|])+?)(?:\\[bB]igg?r?)?\|({_BOUNDS})(?=\s*{_DIFFERENTIAL})",
            r"\1 \\left[\2\\right]\3",
        ),
        (r"(?:\\[bB]igg?r?)\s*(?:\\r?vert|\|)(?=_\{[^{}]*=)", r"\\Big|"),
        (r"\\\$(?=\s*[0-9])", ""),
        (r"(?<=\.[0-9])([0-9]+)\s*(?:\\[lc]?dots|\.\.\.)$", r"\1"),
        (r"(?<![0-9.,(])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?=\})", lambda digits: digits[0].replace(",", "")),
        (rf"(?<![\\A-Za-z^_])(d\s*{_VARIABLE})\s*/\s*(d\s*{_VARIABLE})(?![A-Za-z^])", r"\\frac{\1}{\2}"),
        (r"(?<=[A-Za-z}])(?<!\\int)(?<!ert)_(?:\\infty|\{\s*\\infty\s*\})", r"_{\\mathrm{infty}}"),
        (r"(?<=[0-9]) (?=[0-9]{3}(?![0-9]))(?<![_^]..)", ""),
    )
]
# An inner product of a vector with itself becomes one scalar symbol, and a dagger a label.
_SCALAR_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"(?<![\\A-Za-z])([a-z])\s*{TRANSPOSE}\s*\1(?![A-Za-z_^])", r"\\mathrm{\1T\1}"),
        (r"(?<=[a-z])\^(?:\\dagger\b|\{\\dagger\})", r"_{\\mathrm{dagger}}"),
        (rf"\{{([a-z])(_\w(?:\^\{{\(\w\)\}})?)\}}{TRANSPOSE}\s*\1\2", r"\\mathrm{\1T\1}\2"),
    )
]


@lru_cache(maxsize=4096)
def normalize_notation(text: str, has_matrices: bool = False) -> str:
    for pattern, replacement in () if has_matrices else _SCALAR_REWRITES:
        text = pattern.sub(replacement, text)
    return _apply_rewrites(text)


@lru_cache(maxsize=4096)
def _apply_rewrites(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _LETTER_RUN.sub(_split_letters, text)


def distinguish_glyphs(texts: Sequence[str]) -> list[str]:
    """Rename a variant glyph, such as \\varepsilon or \\mathcal{L}, if `texts` also use the plain letter.

    The parser reads both as the same symbol.
    """
    remainder = _VARIANT_GLYPH.sub(" ", " ".join(texts))

    def rename_glyph(match: re.Match[str]) -> str:
        letter = match[1] or match[2]
        is_used = re.search(rf"\\{letter}(?![a-z])" if match[1] else rf"(?<![\\A-Za-z]){letter}(?![a-z])", remainder)
        is_applied = _OPENING_BRACKET.match(match.string, match.end())  # the density N(...) beside the count N
        return rf"\mathrm{{alt{letter}}}" if is_used and not is_applied else match[0]

    return [_VARIANT_GLYPH.sub(rename_glyph, text) for text in texts]


def move_function_exponents(texts: Sequence[str]) -> list[str]:
    """Rewrite f^2(x) as (f(x))^2, if `texts` also have f(x)."""

    def move_exponent(match: re.Match[str]) -> str:
        call = match[1] + match[3]
        return f"({call})^{match[2]}" if any(call in text for text in texts) else match[0]

    return [_POWER_CALL.sub(move_exponent, text) for text in texts]


def rename_primed_vectors(text: str) -> str:
    """Make the prime of a bold letter part of its name. The matrix grammar would read it as a transpose."""
    return _PRIMED_VECTOR.sub(r"\1_{\\mathrm{prime}}\2", text)


def find_undefined_functions(texts: Iterable[str]) -> frozenset[str]:
    """Return the unknown commands that start one of `texts` with an argument list, and so are no infix operators."""
    names = {match[1] for text in texts if (match := _COMMAND_CALL.match(text))}
    return frozenset(name for name in names if tokenize_matrices(f"\\{name}(")[0][:2] == ("bad", f"\\{name}"))


def _join_words(words: str) -> str:
    return rf"\mathrm{{{re.sub('[ -]', '', words.title())}}}"


def _split_letters(match: re.Match[str]) -> str:
    """Split a run of letters into single symbols, as TeX does, unless it is a known word or an abbreviation."""
    run = match[0]
    word = run.rstrip("0123456789")
    if run[0] == "\\" or word in LETTERS or (word.lower() in WORDS and (len(word) > 2 or word in ("ln", "lg"))):
        return run
    return rf"\mathrm{{{run}}}" if _ABBREVIATION.fullmatch(word) else " ".join(run)
