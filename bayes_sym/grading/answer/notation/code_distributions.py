"""The distribution functions of R, scipy.stats and numpy.random, each with its own parametrization."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from bayes_sym.distributions import FAMILIES
from bayes_sym.grading.answer.notation.brackets import add_brackets, split_top_level
from bayes_sym.grading.answer.results import ReviewRequired


class _Templates(NamedTuple):
    """The formulas of a family, in its shape parameters `a`, `b` and `c`, and its `loc` and `scale`."""

    parameters: str  # the arguments of the named distribution
    cdf: str = ""  # at the standardized point `z`
    quantile: str = ""  # of the standardized variable, at the probability `p`


_TEMPLATES = {
    "Normal": _Templates("{loc}, {scale}^2", "Phi({z})", "probit({p})"),
    "LogNormal": _Templates("log({scale}), {a}^2", "Phi(log({z})/{a})", "exp({a}*probit({p}))"),
    "Exponential": _Templates("1/{scale}", "1 - exp(-{z})", "-log(1 - {p})"),
    "Gamma": _Templates("{a}, 1/{scale}", "gammainc({a}, {z})", "gammaincinv({a}, {p})"),
    "InverseGamma": _Templates("{a}, {scale}", "1 - gammainc({a}, 1/{z})", "1/gammaincinv({a}, 1 - {p})"),
    "ChiSquared": _Templates("{a}", "gammainc({a}/2, {z}/2)", "2*gammaincinv({a}/2, {p})"),
    "Beta": _Templates("{a}, {b}", "pbeta({z}, {a}, {b})", "qbeta({p}, {a}, {b})"),
    "Uniform": _Templates("{loc}, {loc} + {scale}", "min(max({z}, 0), 1)", "{p}"),
    "Pareto": _Templates("{scale}, {a}", "1 - {z}^(-{a})", "(1 - {p})^(-1/{a})"),
    "Weibull": _Templates("{a}, {scale}", "1 - exp(-{z}^{a})", "(-log(1 - {p}))^(1/{a})"),
    "Cauchy": _Templates("{loc}, {scale}", "1/2 + atan({z})/pi", "tan(pi*({p} - 1/2))"),
    "Logistic": _Templates("{loc}, {scale}", "sigmoid({z})", "logit({p})"),
    "Laplace": _Templates("{loc}, {scale}", "1/2 + sign({z})*(1 - exp(-abs({z})))/2"),
    "StudentT": _Templates(
        "{a}, {loc}, {scale}",
        "1/2 + sign({z})*pbeta({z}^2/({a} + {z}^2), 1/2, {a}/2)/2",
        "sign({p} - 1/2)*sqrt({a}/qbeta(1 - abs(2*{p} - 1), {a}/2, 1/2) - {a})",
    ),
    "Bernoulli": _Templates("{a}"),
    "Binomial": _Templates("{a}, {b}", "1 - pbeta({b}, {z} + 1, {a} - {z})"),
    "Poisson": _Templates("{a}", "1 - gammainc({z} + 1, {a})"),
    "Geometric": _Templates("{a}", "1 - (1 - {a})^{z}"),
    "NegativeBinomial": _Templates("{a}, {b}", "pbeta({b}, {a}, {z} + 1)"),
    "BetaBinomial": _Templates("{a}, {b}, {c}"),
    "Hypergeometric": _Templates("{a}, {b}, {c}"),
}
_MOMENTS = {  # the mean and the variance of the standardized variable
    "Normal": ("0", "1"),
    "Exponential": ("1", "1"),
    "Gamma": ("{a}", "{a}"),
    "InverseGamma": ("1/({a} - 1)", "1/(({a} - 1)^2*({a} - 2))"),
    "Beta": ("{a}/({a} + {b})", "{a}*{b}/(({a} + {b})^2*({a} + {b} + 1))"),
    "Uniform": ("1/2", "1/12"),
    "Binomial": ("{a}*{b}", "{a}*{b}*(1 - {b})"),
    "Poisson": ("{a}", "{a}"),
}
_STANDARD_FIELDS = (("loc", "0"), ("scale", "1"))
_DISCRETE_FAMILIES = ("Binomial", "Poisson", "Geometric", "NegativeBinomial")


class _Signature(NamedTuple):
    family: str
    parameters: str  # in the language's order, each with any default
    bindings: str  # the fields of the templates, each as a formula in `parameters`


_R_SIGNATURES = {
    "norm": _Signature("Normal", "mean=0 sd=1", "loc={mean} scale={sd}"),
    "lnorm": _Signature("LogNormal", "meanlog=0 sdlog=1", "a={sdlog} scale=exp({meanlog})"),
    "exp": _Signature("Exponential", "rate=1", "scale=1/{rate}"),
    "gamma": _Signature("Gamma", "shape rate=1 scale=1", "a={shape} scale={scale}/{rate}"),
    "invgamma": _Signature("InverseGamma", "shape scale=1", "a={shape} scale={scale}"),
    "chisq": _Signature("ChiSquared", "df", "a={df}"),
    "beta": _Signature("Beta", "shape1 shape2", "a={shape1} b={shape2}"),
    "unif": _Signature("Uniform", "min=0 max=1", "loc={min} scale={max}-{min}"),
    "weibull": _Signature("Weibull", "shape scale=1", "a={shape} scale={scale}"),
    "cauchy": _Signature("Cauchy", "location=0 scale=1", "loc={location} scale={scale}"),
    "logis": _Signature("Logistic", "location=0 scale=1", "loc={location} scale={scale}"),
    "t": _Signature("StudentT", "df", "a={df}"),
    "binom": _Signature("Binomial", "size prob", "a={size} b={prob}"),
    "pois": _Signature("Poisson", "lambda", "a={lambda}"),
    "geom": _Signature("NegativeBinomial", "prob", "a=1 b={prob}"),  # R counts failures
    "nbinom": _Signature("NegativeBinomial", "size prob", "a={size} b={prob}"),
    "hyper": _Signature("Hypergeometric", "m n k", "a={m}+{n} b={m} c={k}"),
}
# The family and the shape parameters; `loc` and `scale` follow them.
_SCIPY_SHAPES = {
    "norm": "Normal",
    "lognorm": "LogNormal s",
    "expon": "Exponential",
    "gamma": "Gamma a",
    "invgamma": "InverseGamma a",
    "chi2": "ChiSquared df",
    "beta": "Beta a b",
    "uniform": "Uniform",
    "pareto": "Pareto b",
    "weibull_min": "Weibull c",
    "cauchy": "Cauchy",
    "logistic": "Logistic",
    "laplace": "Laplace",
    "t": "StudentT df",
    "bernoulli": "Bernoulli p",
    "binom": "Binomial n p",
    "poisson": "Poisson mu",
    "geom": "Geometric p",
    "nbinom": "NegativeBinomial n p",
    "betabinom": "BetaBinomial n a b",
    "hypergeom": "Hypergeometric M n N",
}
_NUMPY_SIGNATURES = {
    "normal": _Signature("Normal", "loc=0 scale=1 size=1", "loc={loc} scale={scale}"),
    "gamma": _Signature("Gamma", "shape scale=1 size=1", "a={shape} scale={scale}"),
    "exponential": _Signature("Exponential", "scale=1 size=1", "scale={scale}"),
    "beta": _Signature("Beta", "a b size=1", "a={a} b={b}"),
    "uniform": _Signature("Uniform", "low=0 high=1 size=1", "loc={low} scale={high}-{low}"),
    "binomial": _Signature("Binomial", "n p size=1", "a={n} b={p}"),
    "poisson": _Signature("Poisson", "lam=1 size=1", "a={lam}"),
}
_R_METHODS = {
    "d": ("pdf", "x", "log=F"),
    "p": ("cdf", "q", "lower.tail=T log.p=F"),
    "q": ("ppf", "p", "lower.tail=T"),
    "r": ("rvs", "n", ""),
}
_SCIPY_POINTS = {"pdf": "x", "pmf": "k", "cdf": "x", "sf": "x", "ppf": "q", "isf": "q", "interval": "confidence"}
_SCIPY_CALL = r"((?:\w+\.)*?)(\w+)(?:\.(log)?(pdf|pmf|cdf|sf|ppf|isf|interval|mean|var|std))?"
_TRUTH_VALUES = {"T": True, "TRUE": True, "F": False, "FALSE": False}


def is_scipy_family(name: str) -> bool:
    return name.rpartition(".")[2] in _SCIPY_SHAPES


def translate_distribution_call(name: str, arguments: Sequence[str], expects_distribution: bool) -> str | None:
    """Return the formula for the call `name(arguments)`, or `None` if `name` is no distribution function.

    With `expects_distribution`, a density at a symbol and a random draw stand for their distribution.
    """
    if name[:1] in _R_METHODS and name[1:] in _R_SIGNATURES:
        return _translate_r_call(name, arguments, expects_distribution)
    module, _, function = name.rpartition(".")
    if module.endswith(("random", "rng")) and function in _NUMPY_SIGNATURES:
        signature = _NUMPY_SIGNATURES[function]
        values = bind_arguments(name, signature.parameters, arguments)
        return _build_formula(signature, values, "rvs", "", expects_distribution)
    match = re.fullmatch(_SCIPY_CALL, name)
    if match and match[4] in ("mean", "var", "std") and not any(map(str.strip, arguments)) and match[2] == "t":
        return None  # the mean of the data t
    if not match or match[2] not in _SCIPY_SHAPES or not (match[4] or match[1].endswith(("stats.", "st.", "ss."))):
        return None
    family, *shapes = _SCIPY_SHAPES[match[2]].split()
    bindings = [f"{field}={{{shape}}}" for field, shape in zip("abc", shapes, strict=False)]
    signature = _Signature(
        family, " ".join([*shapes, "loc=0 scale=1"]), " ".join([*bindings, "loc={loc} scale={scale}"])
    )
    point_name = _SCIPY_POINTS.get(match[4], "")
    values = bind_arguments(name, f"{point_name} {signature.parameters}", arguments)
    formula = _build_formula(signature, values, match[4] or "rvs", values.get(point_name, ""), expects_distribution)
    return f"log({formula})" if match[3] else formula


def _translate_r_call(name: str, arguments: Sequence[str], expects_distribution: bool) -> str | None:
    signature, (method, point_name, flags) = _R_SIGNATURES[name[1:]], _R_METHODS[name[0]]
    if name[1:] == "nbinom" and any(re.match(r"\s*mu\s*=", argument) for argument in arguments):
        signature = _Signature("NegativeBinomial", "size mu", "a={size} b={size}/({size}+{mu})")
    if name[1:] == "t" and len(arguments) < 2:  # pt(1 - t) is a product
        return None
    values = bind_arguments(name, f"{point_name} {signature.parameters} {flags}", arguments, allow_prefixes=True)
    options = {flag: _TRUTH_VALUES.get(values[flag].strip()) for flag in re.findall(r"[a-z.]+", flags)}
    if None in options.values():
        raise ReviewRequired(f"an option of {name} is neither TRUE nor FALSE")
    if options.get("lower.tail") is False:
        method = "sf" if method == "cdf" else "isf"
    formula = _build_formula(signature, values, method, values[point_name], expects_distribution)
    return f"log({formula})" if options.get("log") or options.get("log.p") else formula


def bind_arguments(
    function: str, parameters: str, arguments: Sequence[str], *, allow_prefixes: bool = False
) -> dict[str, str]:
    """Return the value of each of `parameters`, as in "x mean=0 sd=1", from positional and named `arguments`.

    With `allow_prefixes`, a name may be abbreviated, as in R. Raise `ReviewRequired` if the arguments do not fit.
    """
    defaults = dict(parameter.partition("=")[::2] for parameter in parameters.split())
    values, positional = {}, []
    for argument in filter(str.strip, arguments):
        named = re.fullmatch(r"\s*([A-Za-z][\w.]*)\s*=(?!=)(.+)", argument, re.DOTALL)
        if named is None:
            positional.append(argument)
            continue
        matches = [name for name in defaults if allow_prefixes and name.startswith(named[1])]
        name = matches[0] if len(matches) == 1 else named[1]
        if name not in defaults or name in values:
            raise ReviewRequired(f"the argument '{named[1]}' of {function} is not understood")
        values[name] = named[2]
    remaining = [name for name in defaults if name not in values]
    values = defaults | values | dict(zip(remaining, positional, strict=False))
    if len(positional) > len(remaining) or not all(values.values()):
        raise ReviewRequired(f"the arguments of {function} are not ({', '.join(defaults)})")
    return values


def _name_parameters(family: str, parameters: str) -> str:
    """Return `parameters` with their names: code leaves no doubt about its parametrization."""
    pairs = zip(FAMILIES[family].parameters, split_top_level(",", parameters), strict=True)
    return ", ".join(f"{name} = {value}" for name, value in pairs)


def _build_formula(
    signature: _Signature, values: dict[str, str], method: str, point: str, expects_distribution: bool
) -> str:
    family, templates = signature.family, _TEMPLATES[signature.family]
    operands = {name: add_brackets(value) for name, value in values.items()}
    fields = {"loc": "0", "scale": "1"}
    for field, _, template in (binding.partition("=") for binding in signature.bindings.split()):
        fields[field] = add_brackets(template.format_map(operands).removesuffix("/1"))
    location, scale, point = fields["loc"], fields["scale"], add_brackets(point)
    if method in ("mean", "var", "std") and family in _MOMENTS:
        mean, variance = (template.format_map(fields) for template in _MOMENTS[family])
        moments = {"mean": f"({location} + {scale}*({mean}))", "var": f"({scale}^2*({variance}))"}
        return moments.get(method, f"sqrt{moments['var']}")
    if method in ("pdf", "pmf", "rvs"):
        if any(fields[name] != default and name not in templates.parameters for name, default in _STANDARD_FIELDS):
            raise ReviewRequired(f"it shifts or scales a {family} distribution")
        parameters = templates.parameters.format_map(fields).replace("1/(1/", "(")
        if expects_distribution and (method == "rvs" or re.fullmatch(r"\(\\?[^\W\d]\w*\)", point)):
            return f"{family}({_name_parameters(family, parameters)})"
        if method != "rvs":
            return f'("{family}"({point}; {parameters}))'
    if method in ("cdf", "sf") and templates.cdf:
        point = point if location == "0" else f"({point} - {location})"
        point = point if scale == "1" else f"({point}/{scale})"
        if family in _DISCRETE_FAMILIES and re.search(r"\.|/", point):
            point = f"(floor({point}))"
        cdf = "1" if family == "Binomial" and point == fields["a"] else templates.cdf.format(z=point, **fields)
        return f"({cdf})" if method == "cdf" else f"(1 - ({cdf}))"
    if method in ("ppf", "isf", "interval") and templates.quantile:
        probability = {"ppf": point, "isf": f"(1 - {point})", "interval": f"((1 + c(-1, 1)*{point})/2)"}[method]
        quantile = f"({templates.quantile.format(p=probability, **fields)})"
        quantile = quantile if scale == "1" else f"({scale}*{quantile})"
        return quantile if location == "0" else f"({location} + {quantile})"
    raise ReviewRequired(f"it calls a function of the {family} distribution that has no formula")
