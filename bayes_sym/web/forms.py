"""The form of each tool: its fields, which are also the keys of its endpoint, and its examples."""

from typing import NamedTuple

Fields = dict[str, str]  # the text of each field, by name


class Field(NamedTuple):
    name: str
    label: str
    hint: str = ""
    row_count: int = 1


class Form(NamedTuple):
    name: str
    heading: str
    introduction: str
    fields: tuple[Field, ...]
    examples: dict[str, Fields]  # by title; the first fills the form on a first visit


def split_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


_ASSUME = Field("assume", "Assumptions", "one on each line", 2)
_NOTES = r"""# The likeliest bias of a coin

After $x$ heads in $n$ tosses, with $0 < \theta < 1$:

$$\begin{aligned}
\frac{d}{d\theta} \log\left[\theta^x (1-\theta)^{n-x}\right]
  &= \frac{x}{\theta} - \frac{n-x}{1-\theta} \\
  &= \frac{x(1-\theta) - (n-x)\theta}{\theta(1-\theta)} \\
  &= \frac{x + n\theta}{\theta(1-\theta)}.
\end{aligned}$$
"""

CHECK = Form(
    "check",
    "Check an answer",
    "Type in LaTeX, plain text or both. Any equivalent form is correct, and each line of working is checked.",
    (Field("reference", "Reference"), Field("answer", "Answer", "with working, if you like", 3), _ASSUME),
    {
        "A slip in the working": {
            "reference": "x/theta - (n - x)/(1 - theta)",
            "answer": "(x(1-theta) - (n-x)theta)/(theta(1-theta))\n= (x + n theta)/(theta(1-theta))",
            "assume": "0 < theta < 1\n0 < x < n",
        },
        "Another form": {
            "reference": "B(alpha, beta)",
            "answer": r"\frac{\Gamma(\alpha) \Gamma(\beta)}{\Gamma(\alpha + \beta)}",
            "assume": "alpha, beta > 0",
        },
        "A posterior": {"reference": "theta ~ Beta(9, 13)", "answer": "Beta(8 + 1, 20 + 1)"},
    },
)
PROVE = Form(
    "prove",
    "Prove a claim",
    "An identity or an inequality is proved, or refuted by a counterexample.",
    (Field("claim", "Claim"), _ASSUME),
    {
        "The Beta integral": {
            "claim": r"\int_0^1 t^{a-1} (1-t)^{b-1} dt = \frac{\Gamma(a)\Gamma(b)}{\Gamma(a+b)}",
            "assume": "a, b > 0",
        },
        "A maximum": {"claim": "argmax_theta theta^x (1-theta)^(n-x) = x/n", "assume": "0 < theta < 1\n0 < x < n"},
        "A false claim": {"claim": "log(1 + x) = x - x^2/2", "assume": "x > 0"},
        "Events": {"claim": "P(A | B) + P(A | not B) = 1"},
        "Matrices": {"claim": "inv(A B) = inv(A) inv(B)", "assume": "A, B matrix(n, n)"},
    },
)
DERIVE = Form(
    "derive",
    "Derive a posterior",
    "Give the model of one observation. Each result comes with its own verdict.",
    (
        Field("likelihood", "Likelihood", row_count=2),
        Field("prior", "Prior", "optional; one on each line", 2),
        Field("data", "Data", "optional; numbers, or columns such as x=1,2 y=3,4"),
        Field("query", "Queries", "optional; one on each line", 2),
        Field("parameter", "Parameter", "optional"),
        _ASSUME,
    ),
    {
        "Counts": {
            "likelihood": "x ~ Poisson(theta)",
            "prior": "theta ~ Gamma(2, 1)",
            "data": "3, 1, 4, 4",
            "query": "P(theta > 3 | D)",
        },
        "A coin, in general": {"likelihood": "x ~ Bernoulli(theta)", "prior": "theta ~ Beta(alpha, beta)"},
        "A density of your own": {
            "likelihood": "p(x|theta) = theta x^(theta - 1)",
            "prior": "theta ~ Exponential(1)",
            "data": "0.5, 0.8, 0.9",
            "assume": "0 < x < 1\ntheta > 0",
        },
    },
)
AUDIT = Form(
    "audit",
    "Audit a document",
    "Paste lecture notes, or drop a file on this page. Every step of every equation is checked.",
    (Field("document", "Document", row_count=12),),
    {"Notes with one slip": {"document": _NOTES, "format": ".md"}},
)
FORMS = (CHECK, PROVE, DERIVE, AUDIT)
