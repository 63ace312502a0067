"""Write a term of `probability_oracle` as books and students do."""

from random import Random
from typing import Any

from benchmarks.soundness.probability_oracle import EVENTS

NOTATIONS = ("plain", "latex", "unicode")
# The spellings of each operator, in the order of `NOTATIONS`. " ; " separates alternatives, and @ is an operand.
_SPELLINGS = {
    "P": ("P(@) ; Pr(@)", r"P(@) ; \Pr(@) ; \mathbb{P}\left(@\right) ; P[@]", "P(@) ; ℙ(@)"),
    "E": ("E[@]", r"E[@] ; \mathbb{E}\left[@\right] ; \operatorname{E}[@]", "E[@] ; 𝔼[@]"),
    "Var": ("Var(@) ; var(@)", r"\operatorname{Var}(@) ; \mathrm{var}[@] ; \mathbb{V}[@]", "Var(@) ; Var[@]"),
    "Cov": ("Cov(@) ; cov(@)", r"\operatorname{Cov}(@) ; \text{Cov}\left[@\right]", "Cov(@)"),
    "given": ("@|@ ; @ | @", r"@ \mid @ ; @|@ ; @ \,\vert\, @", "@|@ ; @ ∣ @"),
    "not": ("(not @) ; @^c", r"@^c ; @^{\complement} ; (\neg @) ; \overline{@}", "@ᶜ ; (¬@) ; @'"),
    "and": ("(@ and @)", r"(@ \cap @) ; (@ \land @)", "(@ ∩ @)"),
    "or": ("(@ or @)", r"(@ \cup @) ; (@ \lor @)", "(@ ∪ @)"),
    "above": ("@ > @",) * 3,
    "add": ("(@ + @)", r"(@ + @) ; \left(@+@\right)", "(@ + @)"),
    "sub": ("(@ - @)", "(@ - @)", "(@ − @)"),
    "mul": ("(@*@)", r"(@ \cdot @) ; (@ \times @)", "(@·@) ; (@ × @)"),
    "div": ("(@/@)", r"\frac{@}{@}", "(@/@)"),
    "square": ("(@)^2 ; (@)**2", "(@)^2", "(@)²"),
    "log": ("log(@)", r"\log(@) ; \ln\left(@\right)", "ln(@)"),
    "abs": ("abs(@)", r"\left|@\right|", "abs(@)"),
    "sum": ("(sum_@ @)", r"\left(\sum_{@} @\right)", "(Σ_@ @)"),
}


class TermWriter:
    """Writes terms in `notation`, with one spelling for each operator. With `capitals`, the variables are X, Y, Z."""

    def __init__(self, random: Random, notation: str, *, capitals: bool) -> None:
        self.capitals = capitals
        index = NOTATIONS.index(notation)
        self.templates = {name: random.choice(row[index].split(" ; ")) for name, row in _SPELLINGS.items()}

    def write_term(self, term: Any) -> str:
        kind, *parts = term
        match kind:
            case "number":
                return str(parts[0])
            case "variable":
                return self._write_names(parts[0])
            case "event":
                return EVENTS[parts[0]]
            case "not" if parts[0][0] == "not":
                return self._fill(kind, f"({self.write_term(parts[0])})")
            case "above":
                return self._fill(kind, self.write_term(parts[0]), str(parts[1]))
            case "P":
                return self._fill(kind, self._add_condition(*(part and self.write_term(part) for part in parts)))
            case "p" | "q" | "H" | "I":
                *groups, given = map(self._write_names, parts)
                return f"{kind}({self._add_condition('; '.join(groups), given)})"
            case "sum":
                return self._fill(kind, parts[0], self.write_term(parts[1]))
            case "E" | "Var" | "Cov":
                operands = ", ".join(map(self.write_term, parts[:-1]))
                return self._fill(kind, self._add_condition(operands, self._write_names(parts[-1])))
        return self._fill(kind, *map(self.write_term, parts))

    def _fill(self, kind: str, *operands: str) -> str:
        pieces = self.templates[kind].split("@")
        return "".join(piece + operand for piece, operand in zip(pieces, (*operands, ""), strict=True))

    def _write_names(self, names: str) -> str:
        return ", ".join(names.upper() if self.capitals else names)

    def _add_condition(self, text: str, condition: str | None) -> str:
        return self._fill("given", text, condition) if condition else text
