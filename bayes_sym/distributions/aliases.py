"""Resolve a parsed distribution to the canonical name, parameter order and parameterization of its family."""

from __future__ import annotations

from collections.abc import Callable

from bayes_sym.core import ops
from bayes_sym.core.expr import ONE, ZERO, Expr, node, number
from bayes_sym.distributions.families import FAMILIES, VECTOR_FAMILIES, Family
from bayes_sym.runtime.errors import InputError

_FAMILY_ALIASES = {
    "Bernoulli": "bern ber bernouli",
    "Binomial": "bin binom bi",
    "Geometric": "geom geo",
    "NegativeBinomial": "nb negbin negbinom negbinomial nbinom nbin",
    "Poisson": "poiss pois poi po",
    "BetaBinomial": "betbin betabin betabinom bb",
    "Hypergeometric": "hypergeom hypergeo hyper hyp hg hgeom",
    "DiscreteUniform": "du dunif",
    "Normal": "n norm gaussian gauss",
    "LogNormal": "lognorm logn lnn lnorm",
    "HalfNormal": "halfnorm hn",
    "Exponential": "exp expo expon",
    "Gamma": "gam ga g erlang",
    "InverseGamma": "invgamma invgam invga ig igamma",
    "ChiSquared": "chi2 chisq chisquare",
    "InverseChiSquared": "invchi2 invchisq invchisquare invchisquared inversechi2 inversechisquare",
    "ScaledInverseChiSquared": "scaledinvchi2 scaleinvchi2 scaledinvchisq scaledinvchisquare scaledinvchisquared "
    "scaledinversechi2 scaledinversechisquare",
    "FisherF": "fisher fdist snedecor",
    "Beta": "bet be b",
    "BetaPrime": "invertedbeta",
    "Uniform": "u unif uni",
    "Pareto": "par pa",
    "Laplace": "lap doubleexponential",
    "StudentT": "t student studentst st",
    "Weibull": "weib wei",
    "InverseGaussian": "wald invgauss invgaussian",
    "Categorical": "cat multinoulli",
    "Multinomial": "mult multi multinom mu",
    "Dirichlet": "dir",
    "NormalInverseGamma": "nig normalinvgamma",
    "NormalGamma": "ng gaussiangamma",
}
_FAMILIES_BY_ALIAS = {name.lower(): family for name, family in FAMILIES.items()} | {
    alias: FAMILIES[name] for name, aliases in _FAMILY_ALIASES.items() for alias in aliases.split()
}

# Aliases of each parameter name. An alias applies only if the family has no parameter with that name.
_PARAMETER_ALIASES = {
    "p": "theta prob probability pi probs",
    "trials": "n m size",
    "r": "n size successes",
    "rate": "lambda beta b theta",
    "mean": "mu loc location m mu_0",
    "mu": "mean meanlog",
    "location": "mu loc x_0 m",
    "variance": "var sigma2 sigma^2 v",
    "shape": "alpha a k",
    "scale": "beta b s sigma gamma lambda x_m xm",
    "a": "alpha shape1",
    "b": "beta shape2",
    "alpha": "a concentration",
    "low": "a min lower",
    "high": "b max upper",
    "df": "nu k dof n",
    "df1": "d1 d_1 nu_1 dfn",
    "df2": "d2 d_2 nu_2 dfd",
    "population": "total",
    "successes": "k",
    "draws": "trials",
    "count": "kappa lambda nu kappa_0",
}


def _build_reciprocal(value: Expr) -> Expr:
    return value.args[1] / value.args[0] if value.op is ops.DIV else 1 / value


# Alternative parameterizations: the input name maps to the canonical parameter and the conversion function.
_CONVERSIONS: dict[str, tuple[str, Callable[[Expr], Expr]]] = {
    **dict.fromkeys(("sd", "std", "stdev", "sigma", "sdlog"), ("variance", lambda sd: sd**2)),
    **dict.fromkeys(("precision", "prec", "tau"), ("variance", _build_reciprocal)),
    "scale": ("rate", _build_reciprocal),
    "rate": ("scale", _build_reciprocal),
}
# Per-family exceptions to the two tables above. None rejects an ambiguous name.
_FAMILY_OVERRIDES: dict[tuple[str, str], tuple[str, Callable[[Expr], Expr]] | None] = {
    ("Gamma", "theta"): ("rate", _build_reciprocal),  # the (k, theta) convention
    ("Exponential", "mean"): ("rate", _build_reciprocal),
    ("Exponential", "beta"): None,  # a rate in some books and a scale in others
    ("Poisson", "mean"): ("rate", lambda mean: mean),
    ("Poisson", "mu"): ("rate", lambda mean: mean),
    ("Poisson", "scale"): None,
    ("Normal", "scale"): ("variance", lambda sd: sd**2),
    ("InverseGamma", "rate"): None,  # software uses the word for the scale and for its reciprocal
    ("InverseGaussian", "lambda"): ("shape", lambda shape: shape),
    ("Pareto", "k"): None,
    ("ScaledInverseChiSquared", "s^2"): ("variance", lambda variance: variance),
    ("ScaledInverseChiSquared", "tau^2"): ("variance", lambda variance: variance),
    ("ScaledInverseChiSquared", "tau"): None,
}
_DEFAULTS = {"StudentT": {"location": ZERO, "scale": ONE}}


def find_family(alias: str) -> Family | None:
    """Return the family named `alias`, ignoring case, hyphens and underscores, or None."""
    return _FAMILIES_BY_ALIAS.get("".join(filter(str.isalnum, alias.lower())))


def split_point(raw: Expr) -> tuple[Expr | None, Expr]:
    """Split `N(x; mu, v)` into the point x and the distribution `N(mu, v)`. Without a separator the point is None."""
    for position, arg in enumerate(raw.args):
        if arg.op is ops.BAR and position:
            point = raw.args[0] if position == 1 else node(ops.TUPLE, *raw.args[:position])
            return point, raw.with_args(raw.args[position + 1 :])
    return None, raw


def resolve_distribution(raw: Expr) -> Expr:
    """Return the canonical distribution node for `raw`, without the point in a form such as `B(theta; a, b)`."""
    family = find_family(raw.name) if raw.op in (ops.DISTRIBUTION, ops.APPLY, ops.CALL) else None
    if family is None:
        raise InputError(_format_unknown_family(raw.name))
    args = split_point(raw)[1].args
    if family.name == "InverseChiSquared" and len(args) == 2:  # Inv-chi^2(df, s^2) denotes the scaled family
        family = FAMILIES["ScaledInverseChiSquared"]
    if family.name in VECTOR_FAMILIES:
        args = _gather_vector(family, args)
    given = dict(zip(family.parameters, (arg for arg in args if arg.op is not ops.EQ), strict=False))
    for name, value in (_resolve_named_parameter(family, *arg.args) for arg in args if arg.op is ops.EQ):
        if name in given:
            raise InputError(f"{family.name} is given its {name} twice")
        given[name] = value
    values = _DEFAULTS.get(family.name, {}) | given
    if len(args) > len(family.parameters) or len(values) < len(family.parameters):
        raise InputError(
            f"expected {format_signature(family)}, but it is given {len(args)} parameter{'s' * (len(args) != 1)}"
        )
    return Expr(ops.DISTRIBUTION, tuple(values[name] for name in family.parameters), family.name)


def format_signature(family: Family) -> str:
    return f"{family.name}({', '.join(family.parameters)}) {family.note}".rstrip()


def _format_unknown_family(name: str) -> str:
    from difflib import get_close_matches

    if not name:
        return "expected a distribution, such as Beta(2, 3)"
    if matches := get_close_matches(name.lower(), [family_name.lower() for family_name in FAMILIES], n=1):
        hint = f"did you mean {_FAMILIES_BY_ALIAS[matches[0]].name}?"
    else:
        hint = f"the known families are {', '.join(sorted(FAMILIES))}"
    return f"unknown family of distributions '{name}': {hint}"


def _gather_vector(family: Family, args: tuple[Expr, ...]) -> tuple[Expr, ...]:
    """Group the trailing `args` into a tuple, so that `Dirichlet(1, 2, 3)` means `Dirichlet((1, 2, 3))`."""
    start = len(family.parameters) - 1
    if len(args) > start + 1 and all(arg.op is not ops.EQ for arg in args):
        return (*args[:start], node(ops.TUPLE, *args[start:]))
    return tuple(node(ops.TUPLE, *arg.args) if arg.op is ops.INTERVAL else arg for arg in args)


def _resolve_named_parameter(family: Family, label: Expr, value: Expr) -> tuple[str, Expr]:
    squared = label.op is ops.POW and label.args[1] == number(2)
    name = (label.args[0].name + "^2" if squared else label.name).lower()
    if name in family.parameters:
        return name, value
    if (family.name, name) in _FAMILY_OVERRIDES:
        conversion = _FAMILY_OVERRIDES[family.name, name]
    else:
        for parameter in family.parameters:
            if name in _PARAMETER_ALIASES[parameter].split():
                return parameter, value
        conversion = _CONVERSIONS.get(name)
    if conversion is None or conversion[0] not in family.parameters:
        raise InputError(f"{format_signature(family)} has no parameter called '{name}'")
    return conversion[0], conversion[1](value)
