"""Rewrite the distribution functions of spreadsheets, MATLAB and calculators as those of R."""

from __future__ import annotations

import re

from bayes_sym.grading.answer.notation.brackets import find_closer, split_top_level

# For each name, in lowercase and without points, the R call for each number of arguments. A "?" is the prefix p or d,
# which a last argument of TRUE or FALSE selects.
_CALLS = {
    "normdist": {4: "?norm({}, {}, {})"},
    "normsdist": {1: "pnorm({})", 2: "?norm({})"},
    "betadist": {3: "pbeta({}, {}, {})", 4: "?beta({}, {}, {})"},
    "gammadist": {4: "?gamma({}, {}, scale = {})"},
    "binomdist": {4: "?binom({}, {}, {})"},
    "poissondist": {3: "?pois({}, {})"},
    "expondist": {3: "?exp({}, {})"},
    **dict.fromkeys(("norminv", "normsinv", "invnorm"), {1: "qnorm({})", 3: "qnorm({}, {}, {})"}),
    "betainv": {3: "qbeta({}, {}, {})"},
    **dict.fromkeys(("gammainv", "gaminv"), {3: "qgamma({}, {}, scale = {})"}),
    "normcdf": {1: "pnorm({})", 3: "pnorm({}, {}, {})"},
    "normpdf": {1: "dnorm({})", 3: "dnorm({}, {}, {})"},
    "betacdf": {3: "pbeta({}, {}, {})"},
    "betapdf": {3: "dbeta({}, {}, {})"},
    "gamcdf": {3: "pgamma({}, {}, scale = {})"},
    "gampdf": {3: "dgamma({}, {}, scale = {})"},
    "binocdf": {3: "pbinom({}, {}, {})"},
    "binopdf": {3: "dbinom({}, {}, {})"},
    "poisscdf": {2: "ppois({}, {})"},
    "poisspdf": {2: "dpois({}, {})"},
    "binomcdf": {3: "pbinom({2}, {0}, {1})"},
    "binompdf": {3: "dbinom({2}, {0}, {1})"},
    "normalcdf": {2: "(pnorm({1}) - pnorm({0}))", 4: "(pnorm({1}, {2}, {3}) - pnorm({0}, {2}, {3}))"},
    "combin": {2: "choose({}, {})"},
}
_PREFIXES = {"true": "p", "1": "p", "false": "d", "0": "d"}
_MODULE = r"\b(?:dist|tfd|tdist|(?:torch|numpyro|pyro)\.distributions)\.(?=[A-Z])(?!Normal|LogNormal|StudentT)"


def rewrite_software_calls(text: str) -> str:
    """Return `text` with each such call as R code, and without the module of a family."""
    text = re.sub(_MODULE, "", text)
    for call in reversed(list(re.finditer(r"\b([A-Za-z][A-Za-z.]+)\(", text))):
        templates, end = _CALLS.get(call[1].lower().replace(".", "")), find_closer(text, call.end() - 1)
        arguments = split_top_level("[,;]", text[call.end() : end]) if templates and end > 0 else []
        template = templates.get(len(arguments), "") if templates else ""
        if "?" in template:
            template = template.replace("?", _PREFIXES.get(arguments[-1].strip().lower(), "?"))
        if template and "?" not in template:
            text = text[: call.start()] + template.format(*arguments) + text[end + 1 :]
    return text
