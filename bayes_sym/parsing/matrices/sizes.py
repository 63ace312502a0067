"""Unification of the unknown sizes of a problem."""

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, Expr, symbol
from bayes_sym.core.shapes import Shape, normalize_size
from bayes_sym.core.traversal import get_free_symbols


class SizeSolver:
    """Size variables and their values. Those of I and 0 are flexible; those of a name never become 1."""

    def __init__(self, definitions: dict[str, Expr]) -> None:
        self.values = dict(definitions)  # by the name of a variable or of a defined size
        self.variables: list[Expr] = []
        self.flexible: set[Expr] = set()
        self.frozen: set[Expr] = set()  # pairwise distinct, and distinct from `stated`
        self.stated: set[Expr] = set()  # the sizes that some name already has

    def create_variable(self, *, is_flexible: bool = False) -> Expr:
        self.variables.append(symbol(f"?{len(self.variables)}"))
        if is_flexible:
            self.flexible.add(self.variables[-1])
        return self.variables[-1]

    def is_variable(self, size: Expr) -> bool:
        return size.name.startswith("?")

    def resolve_size(self, size: Expr) -> Expr:
        if size.op is ops.SYMBOL:
            return self.resolve_size(self.values[size.name]) if size.name in self.values else size
        return normalize_size(size.with_args(map(self.resolve_size, size.args))) if size.args else size

    def resolve_shape(self, shape: Shape) -> Shape:
        return self.resolve_size(shape[0]), self.resolve_size(shape[1])

    def freeze_sizes(self, shapes: list[Shape]) -> None:
        """Keep the sizes of `shapes` distinct from now on."""
        sizes = {self.resolve_size(size) for shape in shapes for size in shape}
        self.frozen = set(filter(self.is_variable, sizes))
        self.stated = sizes - self.frozen

    def match_sizes(self, first: Expr, second: Expr) -> bool:
        """Make the two sizes equal if that is allowed, and return whether they are."""
        sizes = sorted(self.resolve_shape((first, second)), key=self._get_rigidity)
        variable, value = sizes
        if variable == value:
            return True
        if not self.is_variable(variable) or variable.name in get_free_symbols(value):
            return False
        if value == ONE and variable not in self.flexible:
            return False
        if variable in self.frozen:
            if value in self.frozen or value in self.stated or value.op is not ops.SYMBOL:
                return False
            self.stated.add(value)
        self.values[variable.name] = value
        return True

    def _get_rigidity(self, size: Expr) -> int:
        if not self.is_variable(size):
            return 3
        return 0 if size in self.flexible else 2 if size in self.frozen else 1
