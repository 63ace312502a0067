"""Rewrite informal symbols and operators, such as Θ for θ, "the sample maximum", and x as a multiplication sign."""

from __future__ import annotations

import re

from bayes_sym.core import ops
from bayes_sym.core.traversal import get_free_symbols
from bayes_sym.grading.answer.notation.vocabulary import Vocabulary
from bayes_sym.grading.answer.syntax.labels import try_parse

_TIMES_BETWEEN_NUMBERS = r"(?<=[\d)%}])(?: ?[xX] ?(?=[\d(.])| [xX] (?=\S))"
_TIMES_BETWEEN_SPACES = r"(?<=[\w)}²³]) x (?=[\w(\\])"
_HOMOGLYPHS = str.maketrans("ßɑтƟӨ０１２３４５６７８９．／％（）", "βατθθ0123456789./%()")  # noqa: RUF001
_LATIN_LIKE_CAPITALS = frozenset(
    "alpha beta kappa mu nu rho tau".split()
)  # Greek letters without a capital of their own
_PROPORTIONALITY = r"(?<=\)) (?:oc|α|~(?! ?[A-Z])) | prop\.?(?: to|to)? "
_POWER_WORDS = {"squared": "^2", "cubed": "^3"}
# After more than one name, as in "1 − p squared", the word may apply to the last name or to all.
_POWER_OF_ONE_NAME = r"((?:^|= ?|: |\b(?:is|get|than) )(?:\\?[^\W\d]+|[\d.]+)) (squared|cubed)(?=\.?$)"
_DATA = r"(?:observations?|values?|data point|of the (?:data|sample|observations|\w_?i))"
_ORDER_STATISTICS = {
    "median": rf"sample median|median {_DATA}",
    "max": rf"sample max(?:imum)?|(?:largest|biggest|maximum) {_DATA}",
    "min": rf"sample min(?:imum)?|(?:smallest|minimum) {_DATA}",
}


def rewrite_symbols(text: str, vocabulary: Vocabulary) -> str:
    """Rewrite look-alike letters, capitals for the key's Greek letters, and an order statistic in words."""
    text = re.sub(r"\blambda_(?![\w{(\\])", "lambda", text.translate(_HOMOGLYPHS))  # a keyword in Python
    for name in vocabulary.names & _LATIN_LIKE_CAPITALS:
        text = re.sub(rf"(?<![\w\\]){name.capitalize()}\b(?! ?\()", name, text)
    if "theta" in vocabulary.names and "Theta" not in vocabulary.names and not re.search("θ|theta", text):
        text = text.replace("Θ", "θ").replace("Theta", "theta")
    if any(name.partition("_")[0] == "nu" for name in vocabulary.names) and not any(
        name[0] == "v" for name in vocabulary.names
    ):
        text = re.sub(r"(?<![A-Za-z\\])v(?=_?[\dn₀ₙ]\b)", "ν", text)
    if vocabulary.sequences and "Sigma" not in vocabulary.names:
        text = text.replace("Σ", "∑")
    samples = {name[0] for name in vocabulary.names if name.endswith(("_med", ")}"))}
    for function, words in _ORDER_STATISTICS.items() if len(samples) == 1 else ():
        text = re.sub(rf"(?i)^(?:(?:it is|it's) )?(?:the )?(?:{words})\.?$", f"{function}({min(samples)})", text)
    return text


def rewrite_operators(text: str, vocabulary: Vocabulary) -> str:
    """Rewrite signs that the parser lacks, and an x between operands if the problem has no such symbol."""
    if not vocabulary.is_numeric:
        text = re.sub(r"(?<=[^\W\d]|\))\.(?=\()|(?<=\))\.(?=[^\W\d]\b)", "*", re.sub(r"(?<=\)) ?// ?2\b", "/2", text))
        text = re.sub(_POWER_OF_ONE_NAME, lambda match: match[1] + _POWER_WORDS[match[2]], text)
    if re.search(r"±|\\pm", vocabulary.reference_text):  # both solutions
        text = re.sub(r"^((\S+) ?=[^=]+?)(?:,| and) (?=\2 ?=)", r"\1 or ", text)
    if vocabulary.relation == ops.PROPTO:
        text = re.sub(_PROPORTIONALITY, " ∝ ", text)
    if "C" not in vocabulary.names:
        text = re.sub(r"\b([a-z]) ?C_?([a-z]|\d+)\b", r"C(\1, \2)", text)
    if not {"x", "X"}.isdisjoint(vocabulary.names | vocabulary.sequences):
        return text
    if vocabulary.is_numeric and not vocabulary.is_distribution:
        return re.sub(_TIMES_BETWEEN_NUMBERS, " * ", text)
    product = re.sub(_TIMES_BETWEEN_SPACES, " * ", text)
    tree = try_parse(product.rpartition("=")[2]) if product != text else None
    # If a symbol of the key is missing, x may stand for it.
    return (
        product
        if tree and get_free_symbols(tree) - {"Beta", "Gamma"} == get_free_symbols(vocabulary.reference)
        else text
    )
