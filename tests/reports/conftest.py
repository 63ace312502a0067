import pytest

from bayes_sym import kernel
from bayes_sym.parsing import read, read_assumptions
from bayes_sym.verification.writeup import Curve, NumericCheck, Plot, Step, Writeup

SPECIAL_CHARACTERS = r"<script>alert(1)</script> \input{secret} 100% & [a](b) *c* _d_ | #1 ~^ {{ 7*7 }} ünï 汉 ð"


def make_step(text, reason="", **fields):
    return Step(read(text), reason, **{"verdict": "proved", **fields})


@pytest.fixture(scope="session")
def samples():
    """Return writeups that together set every field."""
    lemmas = tuple(kernel.LEMMAS)[:2]
    theta = read("theta")
    integral = (
        "integral(binomial(n,x) theta^x (1-theta)^(n-x) theta^(alpha-1) (1-theta)^(beta-1)/B(alpha,beta), theta, 0, 1)"
    )
    polynomial = " + ".join(f"{k + 2} a^{k + 2} b" for k in range(24))
    gammas = " ".join(f"Gamma(alpha + n + {k})" for k in range(1, 10))
    evidence = Writeup(
        "evidence",
        "The evidence for $x$ heads",
        "proved",
        topic="The coin",
        source="Notes, §1.2",
        summary="Average the likelihood over $theta$.\n\nIt costs $5 or $6.",
        assumptions=read_assumptions(["n, x integer", "0 <= x <= n", "alpha, beta > 0"]),
        conclusions=(make_step(f"{integral} = binomial(n,x) B(x+alpha, n-x+beta)/B(alpha,beta)"),),
        steps=(
            make_step("L = theta^x (1-theta)^(n-x)", "write out the likelihood", verdict="definition"),
            make_step("L = exp(x log(theta) + (n-x) log(1-theta))", "take logarithms", lemmas=lemmas),
            make_step("exp(x log(theta) + (n-x) log(1-theta)) <= 1", "neither term is positive"),
            make_step("L = (1-theta)^n", "at the lower end", conditions=read_assumptions("x = 0")),
            make_step(f"S = {polynomial}", "a long sum"),
            make_step(f"S = ({polynomial})/({gammas})", "a long quotient"),
            make_step(
                f"sum(log({polynomial}), a, 1, n) = sqrt({polynomial}) exp({polynomial})", "long within brackets"
            ),
            make_step(f"T = 2^({polynomial})", "nowhere to break"),
        ),
        lemmas=lemmas,
        checks=(
            NumericCheck("quadrature", "$alpha = 0.01$, $n = 50000$", "1.234567890123456789012345678901e-17", 30),
            NumericCheck("exact arithmetic", "$n = 3$", "3/8", 30),
        ),
        plots=(
            Plot(
                "The prior and the posterior of $theta$",
                theta,
                (0, 1),
                (
                    Curve("prior", read("1/(pi sqrt(theta (1-theta)))")),
                    Curve("$p(theta | x)$", read("theta^30 (1-theta)^20/B(31,21)"), shade=((0.46, 0.72),)),
                ),
                "density",
                marks=((0.6, "mode"), (0.596, "mean")),
            ),
        ),
    )
    pitfall = Writeup(
        "pitfall-tail",
        "The tail starts at 16",
        "refuted",
        "refuted",
        topic="False statements",
        conclusions=(make_step("sum(binomial(20,k), k, 15, 20) = sum(binomial(20,k), k, 16, 20)", verdict="refuted"),),
        steps=(make_step("binomial(20,15) = 0", "the missing term", verdict="refuted"),),
        uses=("evidence", "elsewhere"),
        witness="the left side is $21700$ and the right is $6196$",
        corrected_by="evidence",
        plots=(Plot("The tail", read("k"), (0, 20), (Curve("", read("binomial(20,k)/2^20"), ((15, 20),)),), "", True),),
    )
    unescaped = Writeup(
        "../a_b",
        SPECIAL_CHARACTERS,
        "undecided",
        topic=SPECIAL_CHARACTERS,
        source=SPECIAL_CHARACTERS,
        summary=SPECIAL_CHARACTERS,
        steps=(make_step("x = x", SPECIAL_CHARACTERS, verdict="undecided"),),
        checks=(NumericCheck(SPECIAL_CHARACTERS, SPECIAL_CHARACTERS, "1", 1),),
        reason=SPECIAL_CHARACTERS,
    )
    return [evidence, pitfall, unescaped]
