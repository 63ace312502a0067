"""Macros of common packages and renderers. A document's own definition overrides them."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from bayes_sym.documents.extraction.tex_tokens import (
    Token,
    join_tokens,
    peek_text,
    read_argument,
    skip_spaces,
    skip_star,
    tokenize,
)

Expansion = tuple[int, list[Token]]  # the number of tokens consumed, and their replacement

PREAMBLE = r"""
\def\label#1{} \def\tag#1{} \def\nonumber{} \def\notag{} \def\qedhere{} \def\qed{} \def\allowbreak{} \def\xspace{}
\def\displaybreak{} \def\nobreak{} \def\hfill{\quad} \def\strut{} \def\mathstrut{} \def\protect{} \def\relax{}
\def\displaystyle{} \def\textstyle{} \def\limits{} \def\nolimits{} \def\small{} \def\large{} \def\Large{}
\def\footnotesize{} \def\phantom#1{} \def\hphantom#1{} \def\vphantom#1{} \def\vspace#1{}
\def\require#1{} \def\enspace{ } \def\enskip{ } \def\MoveEqLeft{} \def\cr{\\} \def\newline{\\} \def\hline{}
\newcommand\color[2][]{} \newcommand\textcolor[3][]{{#3}} \def\colorbox#1#2{{#2}} \newcommand\bbox[2][]{{#2}}
\def\class#1#2{{#2}} \def\style#1#2{{#2}} \def\boxed#1{{#1}} \def\Aboxed#1{#1} \def\alert#1{{#1}}
\def\ensuremath#1{{#1}} \def\lefteqn#1{#1} \def\shoveleft#1{#1} \def\shoveright#1{#1} \newcommand\smash[2][]{{#2}}
\def\mathclap#1{{#1}} \def\mathrlap#1{{#1}} \def\mathllap#1{{#1}} \def\mathrel#1{#1} \def\mathbin#1{#1}
\def\mathopen#1{#1} \def\mathclose#1{#1} \def\cancel#1{{#1}} \def\bcancel#1{{#1}} \def\xcancel#1{{#1}}
\def\cancelto#1#2{{#2}} \def\intertext#1{\\ \qquad \text{ so } \\} \def\shortintertext#1{\intertext{}}
\def\mleft{\left} \def\mright{\right} \def\_{_} \def\'{'} \def\*{*} \def\num#1{#1}
\def\MakeLowercase#1{#1} \def\MakeUppercase#1{#1}
\def\E{\mathbb{E}} \def\P{\mathrm{P}} \def\R{\mathbb{R}} \def\dd{\mathrm{d}} \def\given{\mid}
\def\abs#1{\left|#1\right|} \def\norm#1{\left\|#1\right\|} \def\vb#1{\mathbf{#1}} \def\va#1{\vec{#1}}
\def\pqty#1{\left(#1\right)} \def\bqty#1{\left[#1\right]} \def\Bqty#1{\left\{#1\right\}} \def\qty{} \def\qq#1{\quad}
\def\eval#1{\left[#1\right]} \def\expval#1{\langle #1\rangle} \def\flatfrac#1#2{\frac{#1}{#2}} \def\grad{\nabla}
\def\bold#1{\mathbf{#1}} \def\symbf#1{\mathbf{#1}} \def\Bbb#1{\mathbb{#1}} \def\mathnormal#1{{#1}}
\def\scriptstyle{} \def\normalsize{} \def\scriptsize{} \def\tiny{} \def\mathord#1{#1} \def\numberthis{}
\def\thinspace{\,} \def\medspace{\:} \def\thickspace{\;} \def\space{ } \def\negthinspace{} \def\pause{}
\def\xlongequal#1{\overset{#1}{=}} \def\eqdef{:=} \def\defeq{:=} \def\eqqcolon{=:} \def\coloneq{:=}
"""

_MAX_LENGTH_TOKENS = 12
_POINTS_PER_UNIT = {"pt": 1.0, "em": 10.0, "ex": 4.3, "mm": 2.85, "cm": 28.5, "in": 72.3, "mu": 0.56}
_POINTS_PER_UNIT |= dict.fromkeys((r"\textwidth", r"\linewidth", r"\columnwidth"), 345.0)
_LENGTH = re.compile(rf"(-?(?:\d+\.?\d*|\.\d+))\s*({'|'.join(map(re.escape, _POINTS_PER_UNIT))})")


def _expand_annotation(tokens: Sequence[Token]) -> Expansion:
    """Store the first argument of \\overset as the annotation of the second, or as the subscript of max, min or lim."""
    script, index = read_argument(tokens, 1)
    base, index = read_argument(tokens, index)
    if re.search("max|min|lim", join_tokens(base)):
        return index, base + tokenize(f"_{{{join_tokens(script)}}}", tokens[0].line)
    return index, [token._replace(annotation=join_tokens(script)) for token in base]


def _expand_brace(tokens: Sequence[Token]) -> Expansion:
    """Replace \\underbrace or \\overbrace by its argument, without the caption."""
    body, index = read_argument(tokens, 1)
    if peek_text(tokens, index) in ("_", "^"):
        index = read_argument(tokens, skip_spaces(tokens, index) + 1)[1]
    return index, [Token("{", tokens[0].line), *body, Token("}", tokens[index - 1].line)]


def _expand_box(tokens: Sequence[Token]) -> Expansion:
    """Replace \\mbox{\\boldmath $x$} by a bold x, and any other \\mbox by \\text."""
    content, index = read_argument(tokens, 1)
    if peek_text(content, 0) != r"\boldmath":
        return 1, [tokens[0]._replace(text=r"\text")]
    body = join_tokens(token for token in content if token.text not in ("$", r"\boldmath"))
    return index, tokenize(rf"\boldsymbol{{{body}}}", tokens[0].line)


def _expand_overlay(tokens: Sequence[Token]) -> Expansion:
    """Replace beamer's \\onslide<2->{text} by the text. Both arguments are optional."""
    index = read_argument(tokens, 1, "<>")[1] if peek_text(tokens, 1) == "<" else 1
    body, index = read_argument(tokens, index) if peek_text(tokens, index) == "{" else ([], index)
    return index, body


def _expand_hspace(tokens: Sequence[Token]) -> Expansion:
    """Replace \\hspace by \\quad, which can separate statements, if it is at least 1em wide, and else by a space."""
    argument, index = read_argument(tokens, skip_star(tokens, 1))
    if tokens[0].text != r"\hspace" and peek_text(tokens, 1) != "{":  # as in \hskip 2em
        ends = (end for end in range(2, _MAX_LENGTH_TOKENS) if _LENGTH.fullmatch(join_tokens(tokens[1:end])))
        index = next(ends, 1)
        argument = list(tokens[1:index])
    length = _LENGTH.fullmatch(join_tokens(argument))
    is_wide = length and float(length[1]) * _POINTS_PER_UNIT[length[2]] >= _POINTS_PER_UNIT["em"]
    return index, [Token(r"\quad" if is_wide else " ", tokens[0].line)]


def _expand_derivative(differential: str, max_arguments: int, tokens: Sequence[Token]) -> Expansion:
    """Expand the physics package's \\dv[order]{function}{variable}, in which only the variable is required."""
    index, exponent = skip_star(tokens, 1), ""
    if peek_text(tokens, index) == "[":
        order, index = read_argument(tokens, index, "[]")
        exponent = f"^{{{join_tokens(order)}}}"
    arguments: list[str] = []
    while not arguments or (len(arguments) < max_arguments and peek_text(tokens, index) == "{"):
        argument, index = read_argument(tokens, index)
        arguments.append(join_tokens(argument))
    function, *variables = arguments if len(arguments) > 1 else ("", *arguments)
    denominator = " ".join(f"{differential} {variable}{exponent}" for variable in variables)
    if len(variables) > 1:
        exponent = f"^{len(variables)}"
    return index, tokenize(rf"\frac{{{differential}{exponent} {function}}}{{{denominator}}}", tokens[0].line)


# Macros that a TeX definition with a fixed number of arguments cannot express.
EXPANDERS: dict[str, Callable[[Sequence[Token]], Expansion]] = {
    **dict.fromkeys((r"\overset", r"\underset", r"\stackrel"), _expand_annotation),
    **dict.fromkeys((r"\underbrace", r"\overbrace"), _expand_brace),
    **dict.fromkeys((r"\hspace", r"\hskip", r"\kern", r"\mkern", r"\mspace"), _expand_hspace),
    **dict.fromkeys((r"\onslide", r"\uncover", r"\visible"), _expand_overlay),
    r"\mbox": _expand_box,
    r"\dv": partial(_expand_derivative, "d", 2),
    r"\derivative": partial(_expand_derivative, "d", 2),
    **dict.fromkeys((r"\pdv", r"\partialderivative"), partial(_expand_derivative, r"\partial", 3)),
}
