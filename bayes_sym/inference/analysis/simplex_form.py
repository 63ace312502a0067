"""A categorical or multinomial sample with a Dirichlet prior, for a symbolic number K of categories."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cached_property

from flint import fmpq

from bayes_sym import distributions, numeric
from bayes_sym.core import ops
from bayes_sym.core.expr import Expr, call, node, symbol
from bayes_sym.inference.model.parser import parse_lines
from bayes_sym.inference.network.parser import ModelSource, parse_network
from bayes_sym.inference.network.posterior import NetworkPosterior
from bayes_sym.inference.network.quantities import Quantity
from bayes_sym.inference.network.queries import Query
from bayes_sym.inference.results.cross_check import build_undecided_result
from bayes_sym.inference.results.decimals import are_close
from bayes_sym.inference.results.labels import build_posterior_label
from bayes_sym.inference.results.result import Result
from bayes_sym.parsing import read, read_problem
from bayes_sym.runtime.errors import InputError
from bayes_sym.verification import Verdict
from bayes_sym.verification.engine import decide
from bayes_sym.verification.writeup import NumericCheck, Step

_ELLIPSIS = re.compile(r"(\\?[^\W\d_]+)_\{?1\}?\s*,(?:\s*\1_\{?2\}?\s*,)?\s*(?:\.\.\.|…|\\[lc]?dots)\s*,\s*\1_\{?K\}?")
# The instance on which each general formula is compared with the derivation for a numeric K.
_ALPHAS = (fmpq(3, 2), fmpq(7, 3), fmpq(5))
_CATEGORIES = (1, 3, 3, 2, 3, 1, 3)
_COUNTS = ((1, 0, 3), (2, 1, 1), (0, 1, 3))


def find_simplex_analysis(source: ModelSource) -> SimplexAnalysis | None:
    """Return the analysis of `source` if its prior is a Dirichlet distribution whose parameter is one symbol."""
    if source.data is not None or len(source.priors) != 1 or "dir" not in source.priors[0].lower():
        return None
    texts = [_ELLIPSIS.sub(r"\1", text) for text in (*source.likelihoods, *source.priors)]
    *likelihoods, prior = parse_lines(texts, ())[0]
    family = prior.args[1]
    if (
        distributions.find_family(family.name) is not distributions.FAMILIES["Dirichlet"]
        or family.args[0].op is not ops.SYMBOL
        or family.args[1:]
    ):
        return None
    return SimplexAnalysis(likelihoods, prior)


class SimplexAnalysis:
    is_improper = False

    def __init__(self, likelihoods: list[Expr], prior: Expr) -> None:
        self.lines, line = (*likelihoods, prior), likelihoods[0]
        family = distributions.resolve_distribution(line.args[1]) if line.op is ops.DISTRIBUTED_AS else line
        if likelihoods[1:] or family.name not in ("Categorical", "Multinomial") or family.args[-1] != prior.args[0]:
            raise InputError(
                "a Dirichlet prior of symbolic size needs one Categorical or Multinomial sample of its variable"
            )
        self.x, self.p, self.alpha = (
            each.name.removesuffix("_k").removesuffix("_i")
            for each in (line.args[0], prior.args[0], prior.args[1].args[0])
        )
        if any("_" in name or name in ("n", "c", "K") for name in (self.x, self.p, self.alpha)):
            raise InputError("with a symbolic K, the vectors need names without a subscript, other than n, c and K")
        self.is_multinomial = family.name == "Multinomial"
        count = (
            "the total of category $k$ over the sample"
            if self.is_multinomial
            else "the number of observations equal to $k$"
        )
        self.summary = f"There are $K$ categories, ${self.alpha}$ has an element for each, and $n_k$ is {count}."
        self.summary += (
            " Write $c$ for the logarithm of the product of the multinomial coefficients." * self.is_multinomial
        )

    def _read(self, text: str) -> Expr:
        return read(text, sequences=(self.p, self.alpha, "n"))

    @cached_property
    def _kernel_step(self) -> Step:
        p, alpha = self.p, self.alpha
        claim = "{} {} = {}".format(
            *(f"prod({p}_k^({power}), k, 1, K)" for power in ("n_k", f"{alpha}_k - 1", f"{alpha}_k + n_k - 1"))
        )
        exprs, assumptions = read_problem([claim], [f"{p}_k > 0", "K integer", "K >= 2"]).interpretations[0][:2]
        reason = "Likelihood times prior is again a product of powers on the simplex: a Dirichlet kernel."
        return Step.from_decision(exprs[0], reason, decide(exprs[0], assumptions))

    @cached_property
    def _instance(self) -> NetworkPosterior:
        likelihood = "x ~ Multinomial(4, p)" if self.is_multinomial else "x ~ Categorical(p)"
        prior, data = f"p ~ Dirichlet({', '.join(map(str, _ALPHAS))})", _COUNTS if self.is_multinomial else _CATEGORIES
        return NetworkPosterior(parse_network(ModelSource([likelihood], [prior], None, (), data, None)))

    def derive_results(self, name: str) -> dict[str, Result]:
        """Return the result `name` for the category k; nothing if it has no formula."""
        step, element, instance_element = self._kernel_step, self._read(f"{self.p}_k"), symbol("p_2")
        shape, total = f"({self.alpha}_k + n_k)", f"sum({self.alpha}_j + n_j, j, 1, K)"
        if name == "posterior":
            family = distributions.label_parameters(Expr(ops.DISTRIBUTION, (self._read(shape),), "Dirichlet"))
            label = build_posterior_label(name, symbol(self.p))
            return {name: Result(label, step.verdict, formula=family, steps=(step,), reason="for k = 1, ..., K")}
        log_ratios = f"sum(log(Gamma({self.alpha}_j + n_j)/Gamma({self.alpha}_j)), j, 1, K)"
        log_evidence = (
            "c + " * self.is_multinomial + f"log(Gamma(sum({self.alpha}_j, j, 1, K))/Gamma({total})) + {log_ratios}"
        )
        formulas: dict[str, tuple[str, Callable[[NetworkPosterior], Quantity]]] = {
            "mean": (f"{shape}/{total}", lambda each: each.compute_expectation(instance_element)),
            "variance": (
                f"{shape} ({total} - {shape})/(({total})^2 ({total} + 1))",
                lambda each: each.compute_covariance(instance_element, instance_element),
            ),
            "log_evidence": (log_evidence, NetworkPosterior.compute_log_evidence),
        }
        if name not in formulas:
            return {}
        label, formula = build_posterior_label(name, element), self._read(formulas[name][0])
        expected = self._instance.evaluate(formulas[name][1](self._instance))
        if not are_close(numeric.evaluate(formula, self._build_instance_point(), digits=30), expected):
            return {name: build_undecided_result(label, "the formula disagrees with the derivation for K = 3")}
        check = NumericCheck("the derivation for a numeric K", "$K = 3$", numeric.format_decimal(expected, 20), 20)
        conclusion = Step(node(ops.EQ, label, formula), "Take the ratio of two Dirichlet integrals.", Verdict.CHECKED)
        return {name: Result(label, Verdict.CHECKED, formula=formula, steps=(step, conclusion), checks=(check,))}

    def _build_instance_point(self) -> dict[str, object]:
        counts = (
            list(map(sum, zip(*_COUNTS, strict=True)))
            if self.is_multinomial
            else [_CATEGORIES.count(k) for k in (1, 2, 3)]
        )
        coefficients = math.prod(math.factorial(sum(row)) // math.prod(map(math.factorial, row)) for row in _COUNTS)
        constant = numeric.evaluate(call("log", coefficients), digits=40)
        return {f"{self.alpha}[]": list(_ALPHAS), "n[]": counts, "K": 3, "k": 2, "c": constant}

    def answer_query(self, query: Query) -> Result:
        return build_undecided_result(query.label, "a query needs a numeric K, as in Dirichlet(a_1, a_2, a_3)")
