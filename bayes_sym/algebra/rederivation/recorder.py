"""Make SymPy calls, and record each as a line of Python. The recorded code is never executed here."""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Any

import sympy
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.printing.str import StrPrinter

from bayes_sym.algebra.rederivation import matrix_helpers, mpmath_helpers, sympy_helpers

_RESERVED_NAMES = {*keyword.kwlist, *dir(builtins), *sympy.__all__, *dir(sympy_helpers), *dir(mpmath_helpers)}
_RESERVED_NAMES |= set(dir(matrix_helpers))
_SLOW_FUNCTIONS = (sympy.integrate, sympy.hyperexpand, sympy.gammasimp)
_MAX_SORTED_NODE_COUNT = 150
_SYMBOL_PROPERTIES = (("integer", "real"), ("positive", "negative", "nonnegative", "nonpositive"))


def choose_term_order(value: Any) -> str | None:
    """Return the `order` setting for printing `value`. Sorting is slow for a large one, and evaluates integrals."""
    is_large = next(islice(sympy.preorder_traversal(value), _MAX_SORTED_NODE_COUNT, None), None) is not None
    return "none" if is_large or any(each.is_number for each in value.atoms(sympy.Integral)) else None


class _CodePrinter(StrPrinter):
    """Prints Python source. It refers to an assigned value by its variable, and declares each symbol that it meets."""

    def __init__(self) -> None:
        super().__init__({"sympy_integers": True})
        self.variables: dict[Any, str] = {}
        self.declarations: dict[str, str] = {}
        self.variable_names: set[str] = set()
        self._identifiers: dict[Any, str] = {}

    def format_value(self, value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(": ".join(map(self.format_value, item)) for item in value.items()) + "}"
        if isinstance(value, list | tuple):
            items = ", ".join(map(self.format_value, value))
            return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
        if isinstance(value, UndefinedFunction):
            return self._declare(value, "Function", value.__name__, value.default_assumptions)
        if isinstance(value, type):
            return value.__name__
        if not isinstance(value, sympy.Basic):
            return repr(value)
        self._settings["order"] = choose_term_order(value)
        return self.doprint(value)

    def _print(self, expr: Any, **options: Any) -> str:
        if isinstance(expr, sympy.Basic) and expr in self.variables:
            return self.variables[expr]
        if isinstance(expr, AppliedUndef):
            return f"{self.format_value(expr.func)}({self.stringify(expr.args, ', ')})"
        if isinstance(expr, sympy.IndexedBase):
            return self._declare(expr, "IndexedBase", expr.name, expr.assumptions0)
        if isinstance(expr, sympy.Symbol):
            return self._declare(expr, "Symbol", expr.name, expr.assumptions0)
        if isinstance(expr, sympy.Integer):
            return str(expr)
        if type(expr) is sympy.Tuple:
            return f"Tuple({self.stringify(expr.args, ', ')})"
        if isinstance(expr, sympy.Poly):
            return f"Poly({self.stringify([expr.as_expr(), *expr.gens], ', ')})"
        if isinstance(expr, sympy.Rel):
            operation = {"==": "Eq", "!=": "Ne", "<": "Lt", "<=": "Le", ">": "Gt", ">=": "Ge"}[expr.rel_op]
            suffix = "" if expr.func(*expr.args).is_Relational else ", evaluate=False"
            return f"{operation}({self.stringify(expr.args, ', ')}{suffix})"
        if isinstance(expr, sympy.Limit):
            return f"Limit({self.stringify(expr.args[:3], ', ')}, {str(expr.args[3])!r})"
        if isinstance(expr, sympy.Indexed):
            return f"{self._print(expr.base)}[{self.stringify(expr.indices, ', ')}]"
        return super()._print(expr, **options)

    def _declare(self, value: Any, class_name: str, name: str, properties: dict[str, bool]) -> str:
        if value not in self._identifiers:
            identifier = re.sub(r"[^A-Za-z0-9_]|^(?=\d)", "_", name)
            while identifier in _RESERVED_NAMES or identifier in self.declarations or identifier in self.variable_names:
                identifier += "_"
            keys = (next((key for key in group if properties.get(key)), None) for group in _SYMBOL_PROPERTIES)
            options = "".join(f", {key}=True" for key in keys if key)
            self._identifiers[value], self.declarations[identifier] = identifier, f"{class_name}({name!r}{options})"
        return self._identifiers[value]


class CallRecorder:
    """Each method that takes `variable` assigns its result to a Python variable of that name in the recorded code."""

    def __init__(self) -> None:
        self._printer = _CodePrinter()
        self._lines: list[str] = []
        self._declared_count = 0
        self.function_names: dict[str, None] = {}  # an ordered set

    def assign(self, variable: str, value: Any) -> Any:
        code = self._printer.format_value(value)
        return self._record(variable, f"S({code})" if isinstance(value, sympy.Integer) else code, value)

    def call(self, variable: str, function: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """Return `function(*args, **options)`. A call that returns its first argument is not recorded."""
        value = _call_cached(function, *args, **options) if function in _SLOW_FUNCTIONS else function(*args, **options)
        if value == args[0]:
            return value
        if function.__module__.startswith("sympy.") and not isinstance(function, type):
            self.function_names[function.__name__] = None
        return self._record(variable, self.format_call(function, *args, **options), value)

    def call_method(self, variable: str, subject: Any, method: str, *args: Any, **options: Any) -> Any:
        value = getattr(subject, method)(*args, **options)
        if value == subject:
            return value
        code = self._printer.format_value(subject)
        code = code if code.isidentifier() else f"({code})"
        return self._record(variable, f"{code}.{method}({self._format_arguments(args, options)})", value)

    def assign_in_full(self, variable: str, value: Any) -> Any:
        """Assign `value`, written without the earlier variables, which are not referred to again."""
        kept = {
            other: name for other, name in self._printer.variables.items() if name == "left_side" and other != value
        }
        self._printer.variables = {}
        self.assign(variable, value)
        self._printer.variables |= kept
        return value

    def refer_to(self, variable: str) -> Any:
        """Return a placeholder that is written as `variable`."""
        placeholder = sympy.Dummy(real=True)
        self._printer.variables[placeholder] = self._get_identifier(variable)
        return placeholder

    def _get_identifier(self, variable: str) -> str:
        while variable in self._printer.declarations:
            variable += "_"
        return variable

    def add_assertion(self, function: Callable[..., Any], *args: Any, is_negated: bool = False) -> None:
        self._lines.append(f"assert {'not ' * is_negated}{self.format_call(function, *args)}")

    def add_comment(self, text: str) -> None:
        self._lines.append(f"# {text}")

    def format_call(self, function: Callable[..., Any], *args: Any, **options: Any) -> str:
        return f"{function.__name__}({self._format_arguments(args, options)})"

    def flush_code(self) -> str:
        """Return the lines recorded since the last flush, after the declarations of the symbols that are new."""
        declarations = [f"{name} = {code}" for name, code in self._printer.declarations.items()]
        lines, self._lines = declarations[self._declared_count :] + self._lines, []
        self._declared_count = len(declarations)
        return "\n".join(lines)

    def _format_arguments(self, args: tuple[Any, ...], options: dict[str, Any]) -> str:
        positional = map(self._printer.format_value, args)
        return ", ".join([*positional, *(f"{key}={value!r}" for key, value in options.items())])

    def _record(self, variable: str, code: str, value: Any) -> Any:
        printer, variable = self._printer, self._get_identifier(variable)
        printer.variable_names.add(variable)
        self._lines.append(f"{variable} = {code}")
        printer.variables = {other: name for other, name in printer.variables.items() if name != variable}
        if isinstance(value, sympy.Basic) and value.args:
            printer.variables[value] = variable
        return value


@lru_cache(maxsize=256)
def _call_cached(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Many results need the same Beta integral, which takes SymPy over a second."""
    return function(*args, **options)
