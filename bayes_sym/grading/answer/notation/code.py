"""Turn a pasted script or console session into lines of working."""

from __future__ import annotations

import re

from bayes_sym.grading.answer.notation.brackets import add_brackets, split_top_level
from bayes_sym.grading.answer.notation.code_calls import translate_line
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.syntax.remarks import find_arithmetic_word, find_hedge
from bayes_sym.grading.answer.syntax.statements import require_length
from bayes_sym.runtime.errors import Unreadable

_MAX_LINES = 400
_NUMBER = r"-?\d*\.?\d+(?:e[-+]?\d+)?"
_NUMBERS = rf"{_NUMBER}(?:[ \t]+{_NUMBER})*"
_OUTPUT = rf"(?m)(?:^[ \t]*(?:#+>?[ \t]*)?|[ \t]+(?:#+>?[ \t]*)?)\[1\][ \t]+({_NUMBERS})[ \t]*$"
_QUANTILE_OUTPUT = rf"(?m)^[ \t#]*(?:[\d.]+%[ \t]*){{2,}}(\n)[ \t#]*({_NUMBER}[ \t]+{_NUMBERS})[ \t]*$"
_NUMPY_OUTPUT = rf"(?m)^[ \t]*\[[ \t]*({_NUMBER}[ \t]+{_NUMBERS})[ \t]*\][ \t]*$"
_PROMPT = r"(?m)^[ \t]*(?:>>>|>(?=.*(?:[A-Za-z]\(|<-|\n.*\[1\]))|(?:In|Out) ?\[\d+\]:)[ \t]*"
_BOILERPLATE = (
    r"(?m)^[ \t]*(?:```.*|import .*|from \S+ import .*"
    r"|def \w+\(.*\):|library\(\w+\)|set\.seed\(\d+\)|(?:Name: .*)?dtype: \w+)$"
)
_COMMENT = r"(?m)(?<![\\&])#+(.*)$"
_ASSIGNMENT = r"\s*([A-Za-z][\w.]*)\s*(<-(?=[\sA-Za-z])|=(?!=))(.+)"


def translate_code(text: str, vocabulary: Vocabulary) -> str:
    """Return `text` without prompts and comments, with its output as values and its calls as formulas."""
    if text.count("\n") > _MAX_LINES:
        raise Unreadable(f"its code has more than the limit of {_MAX_LINES} lines")
    text = re.sub(_PROMPT, "", re.sub(_BOILERPLATE, "", text.replace("\r\n", "\n")))
    text = re.sub(_QUANTILE_OUTPUT, lambda match: match[1] + _format_output(match[2]), text)
    text = re.sub(_NUMPY_OUTPUT, lambda match: _format_output(match[1]), text)
    text = re.sub(_OUTPUT, lambda match: _separate_output(match) + _format_output(match[1]), text)
    text = re.sub(r"(?m)^[ \t]*#\d+[:.)]? ", "", text)  # the number of the problem
    code = re.sub(_COMMENT, _translate_comment, text)
    lines = _inline_variables((code if code.strip() else text.replace("#", "")).split("\n"), vocabulary)
    last_index = max((index for index, line in enumerate(lines) if line.strip()), default=0)
    return "\n".join(_translate_step(line, vocabulary, index == last_index) for index, line in enumerate(lines))


def _translate_step(line: str, vocabulary: Vocabulary, is_last: bool) -> str:
    """Translate `line`. Code without a formula, such as a simulation, is working if its output follows it."""
    try:
        return translate_line(line, vocabulary)
    except ReviewRequired:
        output = re.search(r" ≈ ([-\d.e, ()%]+)$", line)
        if is_last and not output:
            raise
        return output[1] if output else ""


def _format_output(numbers: str) -> str:
    return f"({', '.join(numbers.split())})" if len(numbers.split()) > 1 else numbers


def _separate_output(output: re.Match[str]) -> str:
    """Return the sign that joins `output` to the code before it on its line, if there is any."""
    return " ≈ " if output.string[: output.start()].rpartition("\n")[2].strip(" \t=") else ""


def _translate_comment(comment: re.Match[str]) -> str:
    """Keep a comment that only gives the value; refuse one that may change it."""
    if value := re.fullmatch(rf"\s*(?:[=≈>]|->|about|approx\.?)?\s*({_NUMBERS}%?)\s*", comment[1]):
        return _separate_output(comment) + _format_output(value[1])
    is_last = not comment.string[comment.end() :].strip()
    if word := find_hedge(comment[1]) or (is_last and _find_modifier(comment[1])):
        raise ReviewRequired(f"the word '{word}' in its comment may change what it says")
    return ""


def _find_modifier(comment: str) -> str:
    from bayes_sym.grading.answer.syntax.lexicon import split_words
    from bayes_sym.grading.answer.syntax.modifiers import find_unknown_name

    return find_arithmetic_word(comment) or find_unknown_name(split_words(comment), "")


def _inline_variables(lines: list[str], vocabulary: Vocabulary) -> list[str]:
    """Replace each variable that the script assigns and then uses by its value, unless the key has that name."""
    values: dict[str, str] = {}
    results = []
    for index, line in enumerate(lines):
        statements = split_top_level(r";(?=.*\S)", line) if "<-" in line else [line]
        kept = []
        for position, statement in enumerate(statements):
            assignment = re.fullmatch(_ASSIGNMENT, statement)
            name, value = (assignment[1], assignment[3]) if assignment else ("", statement)
            for variable, definition in values.items():
                value = definition.join(re.split(_build_use_pattern(variable), value))
                require_length(value)
            later_text = "\n".join([*statements[position + 1 :], *lines[index + 1 :]])
            is_formula = len(split_top_level(r"[=≈,]|[A-Za-z]{2} +[A-Za-z]{2}", value)) == 1
            if name and name not in vocabulary.names and is_formula and re.search(_build_use_pattern(name), later_text):
                values[name] = add_brackets(value.rstrip("; "))
            else:
                kept.append(f"{name.replace('.', '_')} = {value}" if name else value)
        results.append(" => ".join(kept))
    return results


def _build_use_pattern(variable: str) -> str:
    """Return the pattern of `variable` as an operand: not a named argument, a function or a part of a name."""
    return rf"(?<![\w.\\]){re.escape(variable)}(?![\w(]|\s*(?:=(?!=)|<-)|\.(?!\w+\()\w)"
