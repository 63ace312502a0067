"""Explain a proof as a lecturer would, from the rules that the kernel recorded."""

from __future__ import annotations

from collections.abc import Sequence

from bayes_sym import algebra, kernel, tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, call, node
from bayes_sym.core.traversal import get_nodes, get_operations, walk
from bayes_sym.printing import to_text
from bayes_sym.verification.writeup import Step

_MAX_INLINE_NODE_COUNT = 24
_OPTIMIZER_OPS = (ops.ARGMAX, ops.ARGMIN)

# For each rule: its sentence with the parameters of the rule, and the sentence without them.
_SENTENCES = {
    "split-range": ("Split the range at $%(breakpoint)s$.", "Split the range at the breakpoints."),
    "change-of-variables": ("", "Change the variable of integration."),
    "beta-integral": ("Recognize the Beta integral $B(%(a)s, %(b)s)$.", "Each term is a Beta integral."),
    "gamma-integral": (
        "Recognize a Gamma integral, with shape $%(a)s$ and rate $%(b)s$.",
        "Each term is a Gamma integral.",
    ),
    "gaussian-integral": (
        "Recognize the normal density with mean $%(mean)s$ and variance $%(variance)s$, up to a constant factor.",
        "Recognize a normal density, up to a constant factor.",
    ),
    "fundamental-theorem": (
        "Evaluate the antiderivative $%(antiderivative)s$ at the endpoints.",
        "Evaluate an antiderivative at the endpoints.",
    ),
    "geometric-series": ("Sum the geometric series with ratio $%(ratio)s$.", "Sum the geometric series."),
    "binomial-theorem": ("", "Apply the binomial theorem."),
    "exponential-series": ("", "Recognize the exponential series."),
    "telescoping": ("", "The sum telescopes."),
}
_RELATION_SENTENCES = {
    "tangent-line": ("", "Use $log(u) <= u - 1$ in each term."),
    "drop-constant-factor": ("Drop the constant factor $%(constant)s$.", "Drop the constant factors."),
    "drop-constant-term": ("Drop the constant term $%(constant)s$.", "Drop the constant terms."),
    "increasing-transform": ("", "One objective is a monotone function of the other, so they have the same optimum."),
}
_SIDE_RULES = ("derivative-sign", "second-derivative-sign", "objective-comparison")
_OPTIMUM_RULES = (*_SIDE_RULES, "single-sign-change", "global-optimum", "eliminate-constraint")


def explain_proof(proof: kernel.Proof) -> str:
    """Return the decisive rules of `proof` as prose, or "" if it consists of algebra alone."""
    if len(proof.claim.args) != 2:
        return ""
    left, right = proof.claim.args
    if left.op in _OPTIMIZER_OPS and right.op not in _OPTIMIZER_OPS:
        return _explain_optimum(proof.build_steps(_OPTIMUM_RULES), is_maximum=left.op is ops.ARGMAX)
    sentences = _RELATION_SENTENCES | (_SENTENCES if _evaluates_operator(proof) else {})
    # A proof that only rewrites the value of an earlier one has recorded no rule of its own.
    sources = [proof, *(each for each in proof.premises if each.claim.args[:1] == (left,))]
    steps = next(filter(None, (each.build_steps(sentences) for each in sources)), ())
    rules = dict.fromkeys(step.rule for step in steps if step.parameters != (("constant", ONE),))
    return " ".join(
        _format_rule(*sentences[rule], [step for step in steps if step.rule == rule], proof.assumptions)
        for rule in rules
    )


def build_preparatory_steps(proof: kernel.Proof, conditions: tuple[Expr, ...]) -> list[Step]:
    """Return proved steps that show work inside `proof`: the completed square of a Gaussian integral."""
    if not _evaluates_operator(proof) or proof.claim.args[0].op is not ops.INTEGRAL:
        return []
    body, variable = proof.claim.args[0].args[:2]
    parameter_sets = {step.parameters for step in proof.build_steps(["gaussian-integral"])}
    if len(parameter_sets) != 1:
        return []
    values = {name: _simplify(value, proof.assumptions) for name, value in parameter_sets.pop()}
    deviation = variable - values["mean"]
    if deviation in walk(body):
        return []
    claim = node(ops.PROPTO, body, call("exp", -(deviation**2 / _simplify(2 * values["variance"], proof.assumptions))))
    result = tactics.prove(claim, (*proof.assumptions, node(ops.VARIABLE, variable)))
    if not isinstance(result, kernel.Proof) or result.conditions:
        return []
    reason = f"Complete the square in ${to_text(variable)}$, and drop the factors that do not depend on it."
    return [Step.from_proof(claim, reason, result, conditions)]


def is_short(expr: Expr) -> bool:
    """Return whether `expr` fits within a sentence."""
    return len(get_nodes(expr)) <= _MAX_INLINE_NODE_COUNT


def _evaluates_operator(proof: kernel.Proof) -> bool:
    """Return whether the claim gives a sum or an integral a value without one of the same kind."""
    if len(proof.claim.args) != 2:
        return False
    left, right = proof.claim.args
    return left.op in (ops.SUM, ops.INTEGRAL) and all(part.op is not left.op for part in walk(right))


def _simplify(expr: Expr, assumptions: Sequence[Expr]) -> Expr:
    return algebra.simplify_for_display(expr, tuple(assumptions))


def _format_rule(template: str, fallback: str, steps: Sequence[kernel.ProofStep], assumptions: Sequence[Expr]) -> str:
    """Fill `template` if all of `steps` have the same short parameters. Otherwise return `fallback`."""
    values = {name: _simplify(value, assumptions) for name, value in steps[0].parameters}
    is_unique = len({step.parameters for step in steps}) == 1
    is_readable = all(is_short(value) and "abs" not in get_operations(value) for value in values.values())
    if not (template and values and is_unique and is_readable):
        return fallback
    return template % {name: to_text(value) for name, value in values.items()}


def _explain_optimum(steps: Sequence[kernel.ProofStep], is_maximum: bool) -> str:
    """Say, for each variable in turn, why every other value is worse."""
    sides_by_variable: dict[Expr, dict[ops.Op, str]] = {}
    sentences = []
    for step in steps:
        if step.rule == "eliminate-constraint" and step.statement:
            sentences.append(f"The constraint gives ${to_text(step.statement)}$.")
        elif step.rule in _SIDE_RULES and step.case:
            case = step.case[-1]
            sides_by_variable.setdefault(case.args[0], {})[case.op] = step.rule
    is_joint = len(sides_by_variable) > 1
    for index, (variable, sides) in enumerate(sides_by_variable.items()):
        prefix = f"{'With that value, in' if index else 'In'} ${to_text(variable)}$ " if is_joint else ""
        sentence = prefix + _explain_sides(sides, is_maximum)
        sentences.append(sentence[0].upper() + sentence[1:] + ".")
    if not sides_by_variable:
        return " ".join(sentences)
    return " ".join([*sentences, f"So this is the global {'maximum' if is_maximum else 'minimum'}, and the only one."])


def _explain_sides(sides: dict[ops.Op, str], is_maximum: bool) -> str:
    rules = set(sides.values())
    if "objective-comparison" in rules:
        return f"every other value makes the objective {'smaller' if is_maximum else 'larger'}"
    if rules == {"second-derivative-sign"}:
        return f"the second derivative is {'negative' if is_maximum else 'positive'} throughout the range"
    signs = {side: "positive" if (side is ops.LT) == is_maximum else "negative" for side in sorted(sides)}
    clauses = [f"{sign} at all {'smaller' if side is ops.LT else 'larger'} values" for side, sign in signs.items()]
    return f"the derivative is {' and '.join(clauses)}"
