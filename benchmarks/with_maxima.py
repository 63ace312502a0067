"""Translate answers for Maxima, the engine under STACK. The translation is not timed."""

import re
from collections.abc import Sequence

from measurement import Case

from bayes_sym import InputError
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.core.traversal import walk
from bayes_sym.parsing import read_problem

COMMAND = ["maxima", "--very-quiet"]

_INFIX = {ops.ADD: "+", ops.MUL: "*", ops.DIV: "/", ops.POW: "^", ops.LT: "<", ops.LE: "<=", ops.GT: ">", ops.GE: ">="}
_FUNCTIONS = "exp log sqrt abs floor factorial gamma beta binomial erf sin cos tan min max".split()
_OPERATORS = {ops.SUM: "sum", ops.PRODUCT: "product", ops.INTEGRAL: "integrate"}

_PREAMBLE = """display2d: false$ linel: 1000$
same(d) := is((d: ratsimp(d)) = 0 or radcan(d) = 0 or radcan(minfactorial(makefact(makegamma(d)))) = 0)$
"""
_PAIR = 'supcontext(here)$ {}\nprint("MARK", errcatch(same({})))$ killcontext(here)$\n'


class TranslationError(Exception):
    """The expression has no Maxima equivalent."""


def to_maxima(expr: Expr) -> str:
    op, args = expr.op, [to_maxima(arg) for arg in expr.args]
    name = "v_" + re.sub(r"\W", "_", expr.name)
    if op in _INFIX:
        return f"({_INFIX[op].join(args)})"
    if op in _OPERATORS:
        return f"{_OPERATORS[op]}({','.join(args)})"
    match op:
        case ops.NUMBER:
            return f"({expr.p}/{expr.q})" if expr.q > 1 else str(expr.p)
        case ops.SYMBOL:
            return name
        case ops.CONSTANT:
            return {"pi": "%pi", "e": "%e", "inf": "inf"}[expr.name]
        case ops.NEG:
            return f"(-{args[0]})"
        case ops.INDEX:
            return f"{name}[{','.join(args)}]"
        case ops.MEAN:
            return f"(sum({name}[v_i],v_i,1,{args[0]})/{args[0]})"
        case ops.CALL if expr.name == "log" and len(args) == 2:
            return f"(log({args[0]})/log({args[1]}))"
        case ops.CALL if expr.name in _FUNCTIONS:
            return f"{expr.name}({','.join(args)})"
    raise TranslationError


def translate_case(case: Case) -> tuple[str, str] | None:
    """Return the assumptions and the difference, or None if the pair is not two scalar formulas."""
    try:
        sides, assumptions, _ = read_problem([case["reference"], case["answer"]], case["assume"]).interpretations[0]
        reference, answer = (to_maxima(side.args[1] if side.op == ops.EQ else side) for side in sides)
    except (InputError, TranslationError):
        return None
    if case.get("kind") == "decimal":
        return None
    scalar_assumptions = [
        assumption for assumption in assumptions if all(part.op != ops.INDEX for part in walk(assumption))
    ]
    declarations = [f"assume({to_maxima(assumption)})$" for assumption in scalar_assumptions if assumption.op in _INFIX]
    declarations += [
        f"declare({to_maxima(assumption.args[0])}, integer)$"
        for assumption in scalar_assumptions
        if assumption.op == ops.INTEGER
    ]
    return " ".join(declarations), f"{reference} - {answer}"


def create_script(cases: Sequence[Case]) -> str:
    """Return a Maxima script that compares each pair in a context of its own."""
    return _PREAMBLE + "".join(_PAIR.format(*translation) for translation in filter(None, map(translate_case, cases)))


def parse_marks(output: str) -> list[str | None]:
    return [{"true": "correct", "false": "incorrect"}.get(word) for word in re.findall(r"MARK \[(\w*)\]", output)]
