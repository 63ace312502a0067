"""Replace opaque quantities by placeholder symbols, so that a step becomes a claim of scalar algebra."""

import re
from collections.abc import Container, Iterable

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, node, symbol
from bayes_sym.core.traversal import get_free_symbols, walk
from bayes_sym.documents.context.quantities import (
    Binders,
    get_key,
    is_quantity,
    iterate_quantities,
    list_bound_variables,
    rewrite_expr,
)
from bayes_sym.printing import to_text
from bayes_sym.verification import Witness

PLACEHOLDER_PREFIX = "named"
_FROZEN_PREFIX = "frozen"


class Abstraction:
    """A reversible mapping from the quantities of `exprs` to placeholders; `self.exprs` holds the results.

     A quantity that contains one of `variables`, or a
    differentiation variable, becomes a function of that variable. If `freeze_derivatives`, the derivative of an
    arbitrary function is instead a quantity of its own, with a placeholder that no other abstraction uses. The only
    symbols that are replaced are those in `reserved`.
    """

    def __init__(
        self,
        *exprs: Expr,
        variables: Iterable[Expr] = (),
        freeze_derivatives: bool = False,
        reserved: Container[Expr] = (),
    ) -> None:
        self._freeze_derivatives, self._reserved = freeze_derivatives, reserved
        self.originals: dict[str, Expr] = {}
        self._placeholders: dict[Expr, str] = {}

        self._summed_sequences = {
            quantity.name
            for expr in exprs
            for quantity, binders in iterate_quantities(expr)
            if quantity.op is ops.INDEX and _list_bound_dependencies(quantity, binders)
        }
        self._variables = set(variables)
        if not freeze_derivatives:
            self._variables.update(part.args[1] for expr in exprs for part in walk(expr) if part.op is ops.DERIVATIVE)
        self.exprs = tuple(map(self.abstract_expr, exprs))

    def abstract_expr(self, expr: Expr) -> Expr:
        return rewrite_expr(expr, self._replace_quantity)

    def _replace_quantity(self, part: Expr, binders: Binders) -> Expr | None:
        is_explicit_derivative = part.op is ops.DERIVATIVE and part.args[1].name in get_free_symbols(part.args[0])
        if not is_quantity(part) or (is_explicit_derivative and not self._freeze_derivatives):
            return None
        is_summed = part.op in (ops.INDEX, ops.MEAN) and part.name in self._summed_sequences
        if (part.op is ops.SYMBOL and part not in self._reserved) or is_summed:
            return part
        arguments = _list_bound_dependencies(part, binders)
        key = get_key(part, binders) if arguments else part
        prefix = _FROZEN_PREFIX if self._freeze_derivatives else PLACEHOLDER_PREFIX
        name = self._placeholders.setdefault(key, f"{prefix}{len(self._placeholders)}")
        self.originals.setdefault(name, part)
        free_names = get_free_symbols(part)
        variables = sorted(variable for variable in self._variables - set(arguments) if variable.name in free_names)
        if arguments and not variables and all(binder.op in (ops.SUM, ops.PRODUCT) for binder in binders):
            return Expr(ops.INDEX, tuple(arguments), name)
        return Expr(ops.APPLY, (*arguments, *variables), name) if arguments or variables else symbol(name)

    def restore_expr(self, expr: Expr) -> Expr:
        def get_original(part: Expr, _: Binders) -> Expr | None:
            name, *positions = part.name.split("'")  # the kernel names the partial derivative in argument 2 of f as f'2
            if part.op not in (ops.SYMBOL, ops.INDEX, ops.APPLY) or name not in self.originals:
                return None
            original = self.originals[name]
            for position in positions:
                original = node(ops.DERIVATIVE, original, part.args[int(position or 1) - 1])
            return original

        return rewrite_expr(expr, get_original)

    def restore_text(self, text: str) -> str:
        pattern = rf'"?({PLACEHOLDER_PREFIX}\d+)"?'
        return re.sub(pattern, lambda match: to_text(self.originals.get(match[1], symbol("?"))), text)

    def restore_witness(self, witness: Witness) -> Witness:
        return witness._replace(
            point=tuple((self.restore_expr(name), value) for name, value in witness.point),
            where=self.restore_text(witness.where),
            sentence=self.restore_text(witness.sentence),
        )


def _list_bound_dependencies(quantity: Expr, binders: Binders) -> list[Expr]:
    return [variable for variable in list_bound_variables(binders) if variable.name in get_free_symbols(quantity)]
