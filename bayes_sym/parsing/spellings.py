"""The spellings of each sign, letter and function, mapped to the kind and value of its token."""

from bayes_sym.core.functions import FUNCTIONS
from bayes_sym.core.names import GREEK
from bayes_sym.parsing.derived_functions import DERIVED_FUNCTIONS

TokenSpec = tuple[str, str]


def _build_word_table(kind: str, rows: str) -> dict[str, TokenSpec]:
    """Return tokens of `kind` by spelling. `rows` holds, between semicolons, a value and its other spellings."""
    return {spelling: (kind, row.split()[0]) for row in rows.split(";") for spelling in row.split()}


def _build_sign_table(kind: str, spellings: str, value: str = "") -> dict[str, TokenSpec]:
    return dict.fromkeys(spellings.split(), (kind, value))


FUNCTION_WORDS: dict[str, TokenSpec] = {
    **{spelling: ("func", name) for name, entry in FUNCTIONS.items() for spelling in entry.spellings},
    **{spelling: ("func", name) for name, entry in DERIVED_FUNCTIONS.items() for spelling in entry.spellings},
    **_build_word_table("func", "diff derivative; mean"),
}

# Written as a plain word, in any letter case, or as a LaTeX command.
WORDS: dict[str, TokenSpec] = {
    **FUNCTION_WORDS,
    **_build_word_table("big", "sum; prod product"),
    **_build_word_table("int", "int integral integrate"),
    **_build_word_table("lim", "lim limit"),
    **_build_word_table("optimum", "argmax; argmin"),
    **_build_word_table("inf", "inf infty infinity oo"),
    **_build_word_table("constant", "const constant"),
    **_build_word_table("accent", "hat widehat; tilde widetilde; bar overline"),
    **_build_sign_table("rel", "propto", "propto"),
    **_build_sign_table("rel", "approx", "approx"),
    **_build_sign_table("choose", "choose"),
    **_build_sign_table("in", "in"),
}

LETTERS: dict[str, str] = {
    **{name: name for name in GREEK},
    **{"var" + name: name for name in ("epsilon", "theta", "phi", "rho", "sigma", "kappa")},
    "lamda": "lambda",
    "eps": "epsilon",
    "Beta": "Beta",
    "GAMMA": "Gamma",
    "PI": "pi",
}

SIGNS: dict[str, TokenSpec] = {
    **{sign: (sign, "") for sign in "+-*/^_!()[]{},;|~'"},
    **{letter: ("name", name) for name, letter in GREEK.items()},
    **_build_sign_table("-", "− – — ‐ ‑"),
    **_build_sign_table("*", r"· ⋅ ∙ • ∗ \cdot \ast \cdotp \bullet"),
    **_build_sign_table("*", r"× \times", "cross"),
    **_build_sign_table("/", r"÷ ∕ ⁄ \div \slash"),
    **_build_sign_table("^", "** ˆ"),
    **_build_sign_table("'", r"′ ’ ^\prime ^{\prime}"),
    **_build_sign_table("pm", r"± +/- \pm", "+"),
    **_build_sign_table("pm", r"∓ \mp", "-"),
    **_build_sign_table("rel", r"= == ≡ \equiv := ≔ \coloneq \coloneqq \triangleq", "="),
    **_build_sign_table("rel", r"!= ≠ <> =/= \ne \neq \not=", "!="),
    **_build_sign_table("rel", r"< \lt", "<"),
    **_build_sign_table("rel", r"> \gt", ">"),
    **_build_sign_table("rel", r"<= ≤ ⩽ ≦ \le \leq \leqslant", "<="),
    **_build_sign_table("rel", r">= ≥ ⩾ ≧ \ge \geq \geqslant", ">="),
    **_build_sign_table("rel", r"≈ ≃ ≅ ~= \simeq \cong \doteq", "approx"),
    **_build_sign_table("rel", "∝", "propto"),
    **_build_sign_table("implies", r"=> ==> ⇒ ⟹ ∴ \Rightarrow \Longrightarrow \implies \therefore", "=>"),
    **_build_sign_table("implies", r"<=> <==> ⇔ ⟺ \Leftrightarrow \Longleftrightarrow \iff", "<=>"),
    **_build_sign_table("newline", r"\\ \newline"),
    **_build_sign_table("~", r"∼ \sim"),
    **_build_sign_table("in", "∈"),
    **_build_sign_table("cup", r"∪ \cup ∨ \lor \vee"),
    **_build_sign_table("cap", r"∩ \cap ∧ \land \wedge"),
    **_build_sign_table("setminus", r"∖ \setminus \backslash"),
    **_build_sign_table("emptyset", r"∅ \emptyset \varnothing"),
    **_build_sign_table("bigset", r"⋃ \bigcup", "bigcup"),
    **_build_sign_table("bigset", r"⋂ \bigcap", "bigcap"),
    **_build_sign_table("multiint", r"∬ \iint", "2"),
    **_build_sign_table("multiint", r"∭ \iiint", "3"),
    **_build_sign_table("to", r"-> → \to \rightarrow \longrightarrow"),
    **_build_sign_table("to", r"↓ \downarrow \searrow", "+"),
    **_build_sign_table("to", r"↑ \uparrow \nearrow", "-"),
    **_build_sign_table("{", r"\{ \lbrace", "set"),
    **_build_sign_table("}", r"\} \rbrace", "set"),
    **_build_sign_table("{", "〖"),
    **_build_sign_table("}", "〗"),
    **_build_sign_table("choose", "¦", "choose"),
    **_build_sign_table("name", r"\exponentialE", "e"),
    **_build_sign_table("name", r"\differentialD", "d"),
    **_build_sign_table("(", r"\lparen"),
    **_build_sign_table(")", r"\rparen"),
    **_build_sign_table("[", r"\lbrack"),
    **_build_sign_table("]", r"\rbrack"),
    **_build_sign_table("|", r"\vert ∣"),
    **_build_sign_table("given", r"\mid", "|"),
    **_build_sign_table("given", r"\| ‖ ∥ \Vert \parallel", "||"),
    **_build_sign_table("open", r"\lvert", "abs"),
    **_build_sign_table("close", r"\rvert", "abs"),
    **_build_sign_table("open", r"⌊ \lfloor", "floor"),
    **_build_sign_table("close", r"⌋ \rfloor", "floor"),
    **_build_sign_table("open", r"⌈ \lceil", "ceil"),
    **_build_sign_table("close", r"⌉ \rceil", "ceil"),
    **_build_sign_table("open", r"⟨ \langle", "E"),
    **_build_sign_table("close", r"⟩ \rangle", "E"),
    **_build_sign_table("frac", r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac"),
    **_build_sign_table("binom", r"\binom \dbinom \tbinom"),
    **_build_sign_table("over", r"\over"),
    **_build_sign_table("radical", r"√ \sqrt \surd"),
    **_build_sign_table("func", "∛", "cbrt"),
    **_build_sign_table("func", "𝟙", "indicator"),
    **_build_sign_table("big", "∑", "sum"),
    **_build_sign_table("big", "∏", "prod"),
    **_build_sign_table("int", "∫"),
    **_build_sign_table("inf", "∞"),
    **_build_sign_table("partial", r"∂ \partial"),
    **_build_sign_table("dots", r"... … ⋯ \dots \ldots \cdots \dotsb \dotsc"),
    **_build_sign_table("accent", r"¬ \neg \lnot", "not"),
    **_build_sign_table("accent", r"\dot", "dot"),
    **_build_sign_table("accent", r"\check", "check"),
    **_build_sign_table("mark", "\u0302", "hat"),
    **_build_sign_table("mark", "\u0303", "tilde"),
    **_build_sign_table("mark", "\u0304 \u0305", "bar"),
    **_build_sign_table("mark", r"^* ^{*} ^\ast ^{\ast} ^\star ^{\star}", "star"),
    **_build_sign_table("set", "ℝ", "R"),
    **_build_sign_table("set", "ℕ", "N"),
    **_build_sign_table("set", "ℤ", "Z"),
}

# Short words that would otherwise pass for products of letters.
PROSE = frozenset(
    "am an as at be by do go he hi id if is it me my na no of oh ok on or so to up us we "
    "and ans any art ask act add all aim ago dry fly for got how now not why try "
    "tbd tbc wrt wtf pls thx dk dne nvm sry".split()
)

# The patterns of commands that both the lexer and the rewrites of documents recognize.
BOLD_COMMAND = r"\\(?:mathbf|boldsymbol|bm|pmb|vec|textbf|mathbfit)(?![A-Za-z])\s*"
SIZE_COMMAND = r"\\(?:m?left|m?right|middle|[bB]igg?[lrm]?)(?![A-Za-z])\s*"
