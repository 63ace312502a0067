"""The reasons why a subgoal that holds may not confirm its step."""

from bayes_sym.core import ops
from bayes_sym.core.expr import ZERO, Expr, add, symbol
from bayes_sym.core.traversal import get_free_symbols, get_nodes, walk
from bayes_sym.documents.checking.assumptions import find_contradicted_range
from bayes_sym.documents.checking.natural_ranges import check_natural_ranges
from bayes_sym.documents.checking.step_context import INEQUALITIES, StepContext, collect_variables
from bayes_sym.documents.checking.subgoals import Subgoal
from bayes_sym.documents.context.arrays import find_mixed_letter
from bayes_sym.documents.context.definitions import get_lookup_key
from bayes_sym.documents.context.dependencies import find_doubtful_constant, find_vacuous_derivative
from bayes_sym.documents.context.quantities import is_opaque
from bayes_sym.documents.context.substitution import Form
from bayes_sym.documents.results import Outcome
from bayes_sym.printing import assumptions_to_text, to_text
from bayes_sym.verification import Decision, Verdict

DIFFERENTIAL_NAMES = ("d", "Delta", "delta")


def find_objection(step: StepContext, form: Form, subgoal: Subgoal, decision: Decision) -> Outcome | None:
    """Return the undecided outcome if the confirming `decision` on `subgoal` does not confirm the step."""
    reason = _describe_doubt(step, form, subgoal, decision)
    return Outcome(Verdict.UNDECIDED, reason) if reason else check_natural_ranges(subgoal, decision.conditions)


def find_early_objection(subgoal: Subgoal) -> Outcome | None:
    """Return the objection to an inequality that holds at a few points, before the long search for its proof."""
    if subgoal.claim.op in INEQUALITIES and not subgoal.checker:
        return check_natural_ranges(subgoal, subgoal.make_assumption_builder().build_natural())
    return None


def _describe_doubt(step: StepContext, form: Form, subgoal: Subgoal, decision: Decision) -> str:
    letter = find_mixed_letter(step.chain.statement.text, step.chain.exprs) if step.chain.arrays.bold_names else ""
    if letter and letter in get_free_symbols(add(*filter(None, step.sides))):
        return f"it holds if bold {letter} and plain {letter} are the same quantity"
    if any(map(_is_differential_quotient, get_nodes(form.left + form.right))):
        return "it holds if d or Δ cancels as a factor, but the quotient appears to be one of differentials"
    derivatives = [find_vacuous_derivative(side) for side in subgoal.claim.args]
    if any(derivatives) and (all(derivatives) or ZERO in subgoal.claim.args):
        variable = next(filter(None, derivatives)).args[1]
        return f"it holds if nothing depends implicitly on {to_text(variable)}, but then the derivatives are 0"
    if constant := find_doubtful_constant(form.left + form.right, step.chain.exprs):
        return f"it holds if {to_text(constant)} is constant, but it may depend on the variable too"
    if dependent := _find_dependent_symbol(form, subgoal.step):
        return f"it holds if {to_text(dependent)} is constant, but the document relates it to the variable"
    conditions = () if subgoal.checker else subgoal.restore_conditions(decision.conditions)
    if stated := find_contradicted_range(conditions, step):
        return f"it holds under conditions that contradict {', '.join(assumptions_to_text(stated))}"
    return ""


def _is_differential_quotient(expr: Expr) -> bool:
    if expr.op is not ops.DIV or any(arg.op is not ops.MUL for arg in expr.args):
        return False
    numerator, denominator = expr.args
    prefix = denominator.args[0]
    return prefix.op is ops.SYMBOL and prefix.name in DIFFERENTIAL_NAMES and prefix in numerator.args[:-1]


def _find_dependent_symbol(form: Form, step: StepContext) -> Expr | None:
    """Return a symbol that `form` treats as a constant, although a definition relates it to a variable.

    The variables are those of a relation up to a constant, and those of the derivatives.
    """
    variables = collect_variables(step.assumptions)
    dropped = (get_free_symbols(form.left) ^ get_free_symbols(form.right)) - variables
    pairs = [(name, variables) for name in sorted(dropped) if variables] + [
        (name, dropped) for name in sorted(variables)
    ]
    for part in walk(form.left + form.right):
        if part.op is ops.DERIVATIVE and not is_opaque(part):
            pairs += [(name, {part.args[1].name}) for name in sorted(get_free_symbols(part.args[0]))]
    for name, others in pairs:
        for definition in step.document.find_definitions(get_lookup_key(symbol(name)), step.chain)[:1]:
            is_available = definition.chain.index <= step.chain.sentence_end and definition.is_forward
            related = get_free_symbols(definition.value) & others
            is_observation = _has_noise_term(definition.value, form)
            if related and is_available and not is_observation and step.document.is_in_scope(definition, step.chain):
                return symbol(min(related) if name in variables else name)
    return None


def _has_noise_term(value: Expr, form: Form) -> bool:
    """Return whether `value` adds a symbol that `form` lacks, as the ε of y = Xw + ε. Then y is data, and constant."""
    names = get_free_symbols(form.left + form.right)
    return value.op is ops.ADD and value.args[-1].op is ops.SYMBOL and value.args[-1].name not in names
