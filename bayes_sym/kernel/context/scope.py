"""The constraints that hold at one position in an expression, and the state that all scopes of an attempt share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any, NamedTuple

from bayes_sym.core import ops
from bayes_sym.core.expr import Expr
from bayes_sym.kernel.errors import RuleNotApplicable
from bayes_sym.kernel.normal_form.atoms import BOUND, MAX_LEVEL, RANDOM, AtomTable, get_innermost_level, get_level_bit
from bayes_sym.kernel.normal_form.forms import Form
from bayes_sym.kernel.normal_form.polynomials import Poly, PolynomialKey

Assumptions = tuple[Expr, ...]
Endpoint = Form | None  # `None` is infinite
Relation = tuple[ops.Op, Form | Expr, Form | Expr]


class Mode(Enum):
    """How normalization treats a side condition that it cannot prove."""

    ASSUMED = auto()  # a left side: record the condition, since the claim covers only points where it is defined
    GENERIC = auto()  # a right side: fail, except for a negligible set of zeros of a denominator
    STRICT = auto()  # fail
    TRUSTED = auto()  # an assumption, or an expression already proved to be defined: add it as a constraint


class UndefinedExpression(RuleNotApplicable):
    """The expression is undefined at every point of the scope; `is_pole` if the cause is a zero denominator."""

    def __init__(self, message: str, mode: Mode, is_pole: bool) -> None:
        super().__init__(message)
        self.mode, self.is_pole = mode, is_pole


class SignConstraint(NamedTuple):
    poly: Poly
    sign: int  # never NEGATIVE or NONPOSITIVE: such a constraint is stored negated
    generators: list[int]
    is_linear: bool


class Dispatcher(NamedTuple):
    """The mutually recursive procedures. Rules call them through `Scope`, which keeps the imports acyclic."""

    normalize: Callable[[Scope, Expr], Form]
    apply_function: Callable[[Scope, str, list[Form]], Form]
    infer_sign: Callable[[Scope, Form, int], int]
    add_assumption: Callable[[Scope, Expr], None]


class RecordedStep(NamedTuple):
    """A rule application whose forms have not yet been converted to expressions (see `steps`)."""

    rule: str
    scope: Scope | None  # `None` if the step contains no form
    statement: Relation | None
    parameters: Mapping[str, Form | Expr]


class ProofState:
    """The options of one run of a goal, and the results that it accumulates."""

    def __init__(self) -> None:
        self.antiderivatives: tuple[tuple[Expr, Expr], ...] = ()  # unchecked (variable, candidate) pairs
        self.propose_display_expr: Callable[[Scope, Form], Expr | None] | None = None
        self.excluded_lemmas = frozenset[str]()
        self.varied_names = frozenset[str]()  # variables that an equation must not eliminate
        self.allows_isolated_points = False  # whether the claim extends to isolated points by continuity
        self.lemmas: set[str] = set()
        self.steps: list[RecordedStep] = []
        self.split_candidates: list[Form] = []  # forms whose sign would make a rule applicable
        self.fallback_split_candidates: list[Form] = []  # those requested while adding assumptions
        self.domain_conditions: list[Expr] = []  # conditions for the left side to be defined
        self.side_conditions: list[Expr] = []  # excluded isolated points, and convergence
        self.universals: list[Expr] = []
        self.definitions: list[Expr] = []
        self.rewrites: dict[Expr, Expr] = {}  # assumed values of sums, products, integrals and limits
        self.left_forms: dict[Expr, Form] = {}  # subexpressions of the left side, which the right often repeats
        self.in_progress: set[PolynomialKey | str] = set()  # guards against unbounded recursion
        self.search_steps: int | None = None  # the step count of the running sign search
        self.depth = {"universal": 0, "definition": 0}  # nesting depth of instantiation and unfolding

    def copy(self) -> ProofState:
        duplicate = object.__new__(ProofState)
        duplicate.__dict__ = self.__dict__.copy()
        duplicate.lemmas, duplicate.steps = self.lemmas.copy(), self.steps.copy()
        duplicate.split_candidates = self.split_candidates.copy()
        duplicate.fallback_split_candidates = self.fallback_split_candidates.copy()
        duplicate.domain_conditions = self.domain_conditions.copy()
        duplicate.side_conditions = self.side_conditions.copy()
        duplicate.universals, duplicate.definitions = self.universals.copy(), self.definitions.copy()
        duplicate.rewrites, duplicate.left_forms = self.rewrites.copy(), self.left_forms.copy()
        duplicate.in_progress, duplicate.depth = self.in_progress.copy(), self.depth.copy()
        return duplicate


@contextmanager
def backtrack_on_failure(steps: list[Any]) -> Iterator[None]:
    """Suppress `RuleNotApplicable`, and remove from `steps` whatever the failed block appended."""
    step_count = len(steps)
    try:
        yield
    except RuleNotApplicable:
        del steps[step_count:]


class Scope:
    """A nonempty set of points at which all `constraints` hold. Each binder opens an inner scope."""

    def __init__(self, table: AtomTable, dispatcher: Dispatcher) -> None:
        self.table, self.dispatcher, self.state = table, dispatcher, ProofState()
        self.env: Mapping[str, Form] = {}
        self.mode = Mode.STRICT
        self.parent: Scope | None = None
        self.level = 0
        self.binder: ops.Op | None = None  # SUM (for products too), INTEGRAL, LIMIT or DERIVATIVE
        self.generator = -1  # of the bound variable
        self.endpoints: tuple[Endpoint, Endpoint] = (None, None)
        self.infer_asymptotic_sign: Callable[[Scope, Form], int] | None = None  # set inside a limit
        self.constraints: list[SignConstraint] = []
        self.signs: dict[int, int] = {}  # by generator
        self.integers: set[int] = set()
        self.integer_forms: list[Form] = []
        self.substitutions: dict[int, Form] = {}  # generators that an equation has eliminated
        self.defined_atoms: set[int] = set()
        self.instantiated_terms: list[Form] = []  # at which the universal assumptions have been instantiated
        self.cache: dict[Any, Any] = {}  # cleared by each new constraint

    def normalize(self, expr: Expr) -> Form:
        return self.dispatcher.normalize(self, expr)

    def apply_function(self, name: str, args: list[Form]) -> Form:
        return self.dispatcher.apply_function(self, name, args)

    def infer_sign(self, form: Form, target_sign: int = 0) -> int:
        return self.dispatcher.infer_sign(self, form, target_sign)

    def has_sign(self, form: Form, sign: int) -> bool:
        """Return whether the sign of `form` is provably a subset of `sign`."""
        return not self.dispatcher.infer_sign(self, form, sign) & ~sign

    def _copy_shallow(self) -> Scope:
        duplicate = object.__new__(Scope)
        duplicate.__dict__ = self.__dict__.copy()
        return duplicate

    def _copy_constraints(self) -> Scope:
        """Return a copy to which constraints can be added without changing this scope."""
        duplicate = self._copy_shallow()
        duplicate.constraints, duplicate.signs = self.constraints.copy(), self.signs.copy()
        duplicate.integers, duplicate.integer_forms = self.integers.copy(), self.integer_forms.copy()
        duplicate.substitutions, duplicate.defined_atoms = self.substitutions.copy(), self.defined_atoms.copy()
        duplicate.instantiated_terms, duplicate.cache = self.instantiated_terms.copy(), {}
        return duplicate

    def fork(self) -> Scope:
        """Return a copy of this scope and its ancestors, with its own atom table and proof state."""
        duplicate = self._copy_constraints()
        if self.parent:
            duplicate.parent = self.parent.fork()
            duplicate.table, duplicate.state = duplicate.parent.table, duplicate.parent.state
        else:
            duplicate.table, duplicate.state = self.table.copy(), self.state.copy()
        # A cached inner scope refers to the old table.
        if self.cache:
            duplicate.cache = {key: value for key, value in self.cache.items() if type(value) is not Scope}
        return duplicate

    def with_mode(self, mode: Mode, env: Mapping[str, Form] | None = None) -> Scope:
        """Return a scope that shares these constraints, with another `mode` and optionally other bindings `env`."""
        duplicate = self._copy_shallow()
        duplicate.mode = mode
        if env is not None:
            duplicate.env = env
        return duplicate

    def with_binding(self, name: str, value: Form) -> Scope:
        return self.with_mode(self.mode, {**self.env, name: value})

    def enter_binder(self, binder: ops.Op, low: Endpoint = None, high: Endpoint = None) -> Scope:
        """Return an inner scope with a new, unconstrained bound variable."""
        if self.level == MAX_LEVEL:
            raise RuleNotApplicable(f"operators are nested more than {MAX_LEVEL} deep")
        inner = self._copy_constraints()
        inner.parent, inner.level, inner.infer_asymptotic_sign = self, self.level + 1, None
        inner.binder, inner.endpoints = binder, (low, high)
        inner.generator = self.table.intern_symbol(f"#{inner.level}")
        return inner

    @property
    def variable(self) -> Form:
        return self.table.atoms[self.generator].form

    @property
    def bit(self) -> int:
        return get_level_bit(self.level)

    def get_ancestor(self, level: int) -> Scope:
        """Return the enclosing scope at depth `level`, with the mode and bindings of this one."""
        outer = self
        while outer.level > level and outer.parent:
            outer = outer.parent
        return outer if outer is self else outer.with_mode(self.mode, self.env)

    def has_only_sum_binders(self, dependencies: int) -> bool:
        """Return whether each bound variable in `dependencies` is the index of a sum or product."""
        levels = range(1, get_innermost_level(dependencies) + 1)
        return all(
            self.get_ancestor(level).binder == ops.SUM for level in levels if dependencies & get_level_bit(level)
        )

    def get_value(self, generator: int) -> Form:
        return self.substitutions.get(generator) or self.table.atoms[generator].form

    def resolve_symbol(self, name: str) -> Form:
        if name in self.env:
            return self.env[name]
        matches = self.table.generators_by_kind.get(("symbol", name))
        generator = matches[0] if matches else self.table.intern_symbol(name)
        return self.substitutions.get(generator) or self.table.atoms[generator].form

    def use_lemma(self, lemma: str) -> None:
        """Record that the proof depends on `lemma`, or raise `RuleNotApplicable` if it is excluded."""
        if lemma in self.state.excluded_lemmas:
            raise RuleNotApplicable(f"the lemma {lemma} is excluded from this proof")
        self.state.lemmas.add(lemma)

    def record_step(self, rule: str, statement: Relation | None = None, /, **parameters: Form | Expr) -> None:
        """Record an application of `rule`, a key of `steps.STEP_DESCRIPTIONS` or of `LEMMAS`."""
        self.state.steps.append(RecordedStep(rule, self, statement, parameters))

    def is_free(self, form: Form) -> bool:
        """Return whether `form` has no bound or random variable, so that a case split on its sign is valid."""
        return not self.table.get_dependencies(form) & (BOUND | RANDOM)
