"""Translate the calls and vectors of R and numpy to formulas. The code is rewritten as text, and never run."""

from __future__ import annotations

import re
from collections.abc import Sequence

from bayes_sym.grading.answer.notation.brackets import add_brackets, find_closer, is_bracketed, split_top_level
from bayes_sym.grading.answer.notation.code_distributions import (
    bind_arguments,
    is_scipy_family,
    translate_distribution_call,
)
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.grading.answer.results import ReviewRequired
from bayes_sym.grading.answer.syntax.statements import require_length
from bayes_sym.parsing.grammar.precedence import MAX_NESTING_DEPTH
from bayes_sym.runtime.errors import Unreadable

MAX_VECTOR_LENGTH = 200

_CALL = r"(?<![A-Za-z_\\.])((?:[A-Za-z_]\w*\.)*[A-Za-z_]\w*)\(|\("
_METHOD = r"\.(\w+)\("
_MODULES = r"(?:(?:np|numpy|math|sp|sc|scipy|special|statistics|sympy|fractions|torch|jnp)\.)+"
_DIRICHLET = r"(?i)[\w.]*dirichlet|dir"
_PYMC_FAMILY = r"(?:pm|pymc)\.([A-Z]\w+)(?:\.dist)?"
_DENSITY_WITHOUT_POINT = r"~ ?d[a-z]{3,}\((?![a-z]+ ?,[^,]+,)|^d(?:norm|beta|gamma|unif)\((?=[-\d.]+,[^,]+$)"
_PIECEWISE = r"Piecewise\(\((.+?), ([^,]+)\), \(([^,]+), True\)\)"
_GENERATOR = r"(?<=sum\()\[?(.+) for (?:i in range\((?:n|N|len\(\w\))\)|(\w+) in (\w))\]?(?=\))"
_VECTOR = r"(?<![\w\\.])c\("
_MATRIX_CODE = r"@|%\*%|\[\s*\[|\.T\b|\b(?:matrix|solve|diag|[rc]bind|outer|t?crossprod|dot|linalg)\b"
# The parameters and the formula of each function that the parser does not read as the language means it.
_FUNCTIONS = {
    "lchoose": ("n k", "log(C({n}, {k}))"),
    "lfactorial": ("x", "log(factorial({x}))"),
    "square": ("x", "({x}^2)"),
    "reciprocal": ("x", "(1/{x})"),
    "perm": ("n k", "(factorial({n})/factorial({n} - {k}))"),
    "clip": ("a a_min a_max", "min(max({a}, {a_min}), {a_max})"),
    "hypot": ("x y", "sqrt({x}^2 + {y}^2)"),
    **dict.fromkeys(("Fraction", "Rational", "divide"), ("p q", "({p}/{q})")),
    **dict.fromkeys(("inv_logit", "invlogit", "ilogit"), ("x", "sigmoid({x})")),
    "ndtr": ("x", "Phi({x})"),
    "ndtri": ("p", "probit({p})"),
    "xlogy": ("x y", "({x}*log({y}))"),
    **dict.fromkeys(("maximum", "pmax"), ("x y", "max({x}, {y})")),
    **dict.fromkeys(("minimum", "pmin"), ("x y", "min({x}, {y})")),
    **dict.fromkeys(("print", "float", "float64", "tensor"), ("x", "{x}")),
}
# These have another meaning without their module.
_MODULE_FUNCTIONS = {
    "betainc": ("a b x", "pbeta({x}, {a}, {b})"),
    "betaincinv": ("a b y", "qbeta({y}, {a}, {b})"),
    "gamma": ("x", '"Gamma"({x})'),
    "comb": ("N k exact=0", "C({N}, {k})"),
}
_ELEMENTWISE_FUNCTIONS = ("np.exp", "np.log", "np.log2", "np.sqrt")
_AGGREGATES = ("sum", "prod", "mean", "average", "max", "min", "length", "len", "var", "sd", "std")


def translate_line(line: str, vocabulary: Vocabulary) -> str:
    """Return `line` with each known call as a formula, and each expression in vectors as a tuple."""
    is_matrix_code = bool(re.search(_MATRIX_CODE, line))
    if not is_matrix_code:
        line = re.sub(r"(?<![\w.])(?:np\.|numpy\.)?array\(\[([^][]*)\]\)", _format_array, line)
    line = re.sub(r"^\s*return |(?<= )\.(?=[*/^] )|Decimal\('([-\d.]+)'\)", r"\1", line)
    if vocabulary.is_distribution:  # a model's notation has no point: h ~ dnorm(165, 17)
        line = re.sub(_DENSITY_WITHOUT_POINT, r"\g<0>x, ", line)
    line = re.sub(_PIECEWISE, r"(\1 if \2, \3 otherwise)", re.sub(_GENERATOR, _format_summand, line))
    line = _translate_calls(re.sub(r"(\w+)\.(?:size\b|shape\[0\])", r"len(\1)", line), vocabulary, 0)
    if is_matrix_code or not _find_vectors(line):
        return line
    if re.search(r"\)\[\d+\]", line):
        raise ReviewRequired("it selects an element of a vector")
    return "=".join(_convert_vectors(side) for side in split_top_level("=", line))


def _format_summand(generator: re.Match[str]) -> str:
    """Return the body of a generator over the data as an expression in the whole vector."""
    body, element, vector = generator.groups()
    return re.sub(rf"\b{element}\b", vector, body) if element else body.replace("[i]", "")


def _format_array(array: re.Match[str]) -> str:
    return f"c({array[1]})" if "," in array[1] else f"({array[1]})"


def _translate_calls(text: str, vocabulary: Vocabulary, depth: int) -> str:
    if depth > MAX_NESTING_DEPTH:
        raise Unreadable(f"a formula may be nested at most {MAX_NESTING_DEPTH} deep")

    def translate_arguments(opener_index: int, closer_index: int) -> list[str]:
        arguments = split_top_level(",", text[opener_index + 1 : closer_index])
        return [_translate_calls(argument, vocabulary, depth + 1) for argument in arguments]

    result, position = "", 0
    while (call := re.compile(_CALL).search(text, position)) and (end := find_closer(text, call.end() - 1)) > 0:
        name, arguments = call[1] or "", translate_arguments(call.end() - 1, end)
        formula = f"{name}({','.join(arguments)}{text[end]}"
        method = re.compile(_METHOD).match(text, end + 1)
        if method and (method_end := find_closer(text, method.end() - 1)) > 0:
            method_arguments = translate_arguments(method.end() - 1, method_end)
            if is_scipy_family(name):
                name, arguments = f"{name}.{method[1]}", [*method_arguments, *arguments]
            else:
                formula = _translate_call(name, arguments, vocabulary) or formula
                name, arguments = f"np.{method[1]}", [formula, *method_arguments]
            formula, end = f"{formula}.{method[1]}({','.join(method_arguments)})", method_end
        result += text[position : call.start()] + (_translate_call(name, arguments, vocabulary) or formula)
        position = end + 1
        require_length(result)
    return result + text[position:]


def _translate_call(name: str, arguments: Sequence[str], vocabulary: Vocabulary) -> str | None:
    """Return the formula for `name(arguments)`, or `None` if the parser is to read the call as it stands."""
    if not name or name in vocabulary.names:
        return None
    if re.fullmatch(_DIRICHLET, name):
        arguments = [re.sub(r"^\s*(?:alpha|a|concentration)\s*=(?=\s*(?:c\(|\[))", "", item) for item in arguments]
    vectors = [_convert_sequence(argument) for argument in arguments]
    if formula := translate_distribution_call(name, vectors, vocabulary.is_distribution):
        return formula
    if vocabulary.is_distribution and (family := re.fullmatch(_PYMC_FAMILY, name)):
        if not all("=" in argument for argument in arguments[1:]):
            raise ReviewRequired(f"the parameters of {name} are not named")
        return f"{family[1]}({','.join(argument for argument in arguments if '=' in argument)})"
    if vocabulary.is_distribution and re.fullmatch(_DIRICHLET, name):
        concentrations = [element for vector in vectors for element in _broadcast_vectors(vector)]
        return f"Dirichlet({', '.join(concentrations)})" if concentrations else None
    if name in ("np.dot", "crossprod") and len(arguments) == 2 and vocabulary.sequences >= {*map(str.strip, arguments)}:
        return f"(sum({'*'.join(arguments)}))"
    if name == "np.average" and (weights := re.fullmatch(r"\s*weights\s*=(.+)", vectors[-1])) and len(vectors) == 2:
        weight = add_brackets(_convert_sequence(weights[1]))
        sums = (
            _translate_aggregate("sum", [term], True, vocabulary)
            for term in (f"{weight}*{add_brackets(vectors[0])}", weight)
        )
        return "({}/{})".format(*sums)
    if name in _ELEMENTWISE_FUNCTIONS and vectors != list(arguments) and len(vectors) == 1:
        return f"{name.removeprefix('np.')}({vectors[0]})"
    if name.endswith("softmax") and len(vectors) == 1 and _find_vectors(vectors[0]):
        return f"(exp({vectors[0]})/{_translate_aggregate('sum', [f'exp({vectors[0]})'], True, vocabulary)})"
    if name in ("cov", "cor") and len(arguments) == 2 and vocabulary.sequences >= {*map(str.strip, arguments)}:
        return _translate_covariance(name, arguments[0].strip(), arguments[1].strip(), vocabulary.sample_size)
    module = re.match(_MODULES, name)
    receiver, _, function = name[module.end() if module else 0 :].rpartition(".")
    if function in _AGGREGATES:
        operands = [operand for operand in (receiver, *vectors) if operand.strip()]
        is_numpy = bool(module or receiver) and not name.startswith("statistics.")
        return _translate_aggregate(function, operands, is_numpy, vocabulary)
    if function == "log" and re.match(r"\s*base\s*=", arguments[-1]):
        return "log({x}, {base})".format_map(bind_arguments(name, "x base", arguments))
    if name in ("ifelse", "np.where") and len(arguments) == 3:
        condition = " and ".join(map(_remove_brackets, split_top_level("&+", arguments[0])))
        return f"({arguments[1]} if {condition}, {arguments[2]} otherwise)"
    if (
        function == "cumsum"
        and len(vectors) == 1
        and (terms := list(map(add_brackets, _broadcast_vectors(vectors[0]))))
    ):
        return f"c({', '.join('+'.join(terms[: index + 1]) for index in range(len(terms)))})"
    if name == "rep" and len(arguments) == 2 and re.fullmatch(r"\s*\d\d?\s*", arguments[1]):
        return f"c({', '.join([arguments[0]] * int(arguments[1]))})"
    if function in ("round", "signif") and not receiver:
        values = bind_arguments(name, "x digits=0", arguments)
        if not re.fullmatch(r"\s*(?:[3-9]|\d\d)\s*", values["digits"]):
            raise ReviewRequired(f"it calls {function} with fewer than 3 digits")
        return add_brackets(values["x"])
    entry = (_MODULE_FUNCTIONS.get(function) if module else None) or _FUNCTIONS.get(function)
    if entry is None or receiver:
        return None
    values = bind_arguments(name, entry[0], arguments)
    return entry[1].format_map({parameter: add_brackets(value) for parameter, value in values.items()})


def _translate_covariance(function: str, first: str, second: str, size: str) -> str:
    """Translate R's `cov` or `cor` of two sequences."""
    cross, *squares = (
        f"((sum({left}*{right})) - (sum({left}))*(sum({right}))/{size})"
        for left, right in ((first, second), (first, first), (second, second))
    )
    return f"({cross}/({size} - 1))" if function == "cov" else f"({cross}/sqrt({'*'.join(squares)}))"


def _remove_brackets(text: str) -> str:
    text = text.strip()
    return text[1:-1] if is_bracketed(text) else text


def _translate_aggregate(function: str, arguments: Sequence[str], is_numpy: bool, vocabulary: Vocabulary) -> str | None:
    """Translate a summary of the data or of a literal vector. The variance divides by n in numpy, by n - 1 in R."""
    ddof = re.fullmatch(r"\s*ddof\s*=\s*(\d)\s*", arguments[-1]) if arguments else None
    if len(arguments) != 1 + bool(ddof):
        return None
    operand, function = arguments[0].strip(), {"average": "mean", "len": "length", "std": "sd"}.get(function, function)
    elements = _broadcast_vectors(operand)
    if not elements and vocabulary.sequences.isdisjoint(re.findall(r"[A-Za-z]+", operand)):
        return f"{function}({operand})" if is_numpy and function not in ("var", "sd") else None
    length = str(len(elements)) if elements else vocabulary.sample_size
    if function == "length":
        return f"({length})"
    if function in ("max", "min"):
        return f"{function}({', '.join(elements) or operand})"
    if function == "prod":
        return f"({'*'.join(map(add_brackets, elements))})" if elements else f"(prod({operand}))"
    total = f"({' + '.join(elements)})" if elements else f"(sum({operand}))"
    if function in ("sum", "mean"):
        return total if function == "sum" else f"({total}/{length})" if elements else f"mean({operand})"
    squares = _translate_aggregate("sum", [f"({operand})^2"], is_numpy, vocabulary)
    variance = f"(({squares} - {total}^2/{length})/({length} - {ddof[1] if ddof else int(not is_numpy)}))"
    return variance if function == "var" else f"sqrt{variance}"


def _convert_sequence(argument: str) -> str:
    """Return a Python list, or a range of integers such as `0:3` or `range(4)`, as an R vector."""
    text = argument.strip()
    if text.startswith("[") and is_bracketed(text) and "," in text:
        return f"c({text[1:-1]})"
    if match := re.fullmatch(r"(\d{1,9}):(\d{1,9})", text):
        integers = range(int(match[1]), int(match[2]) + 1)
    elif match := re.fullmatch(r"(?:np\.a)?range\((?:(\d{1,9}), ?)?(\d{1,9})\)", text):
        integers = range(int(match[1] or 0), int(match[2]))
    else:
        return argument
    if not 0 < len(integers) <= MAX_VECTOR_LENGTH:
        raise ReviewRequired(f"a range must have from 1 to {MAX_VECTOR_LENGTH} elements")
    return f"c({', '.join(map(str, integers))})"


def _find_vectors(text: str) -> list[tuple[int, int, list[str]]]:
    """Return the start, the end and the elements of each outermost `c(...)` with several elements."""
    vectors: list[tuple[int, int, list[str]]] = []
    for match in re.finditer(_VECTOR, text):
        if vectors and match.start() < vectors[-1][1]:
            continue
        end = find_closer(text, match.end() - 1)
        if end > 0 and len(elements := split_top_level(",", text[match.end() : end])) > 1:
            vectors.append((match.start(), end + 1, elements))
    return vectors


def _broadcast_vectors(text: str) -> list[str]:
    """Return the expression `text` at each index of the vectors in it; nothing if it has none."""
    vectors = _find_vectors(text)
    lengths = {len(elements) for _, _, elements in vectors}
    if len(lengths) > 1 or max(lengths, default=0) > MAX_VECTOR_LENGTH:
        raise ReviewRequired(f"its vectors must have the same length, of at most {MAX_VECTOR_LENGTH}")
    results = [text] * max(lengths, default=0)
    for start, end, elements in reversed(vectors):
        pairs = zip(results, elements, strict=True)
        results = [result[:start] + add_brackets(element) + result[end:] for result, element in pairs]
    return results


def _convert_vectors(side: str) -> str:
    """Return the expression `side` as a tuple if it has vectors. Words around a lone vector stay outside it."""
    vectors = _find_vectors(side)
    if len(vectors) == 1 and re.fullmatch(r"[A-Za-z :,.]*", side[: vectors[0][0]] + side[vectors[0][1] :]):
        return side[: vectors[0][0]] + side[vectors[0][0] + 1 :]
    heading = re.match(r"[A-Za-z ]*(?:: |\bis )|", side)
    prefix = heading[0] if heading else ""
    return f"{prefix} ({', '.join(_broadcast_vectors(side[len(prefix) :]))}) " if vectors else side
