"""Decisions."""

from bayes_sym import Derivation, derivation

NOTES, SLIDES = "Bayesian Machine Learning, §1.4", "Bayesian Theory and Bayesian Modeling"


def classes(d: Derivation) -> None:
    """Assume K classes with posterior probabilities p_k, and define the risk R(i) of choosing class i."""
    d.assume("K, i integer", "1 <= i <= K", "p_k >= 0", "sum(p_k, k, 1, K) = 1", "R function", sequences=["p"])
    d.define(
        "R(i) = sum(indicator(k != i) p_k, k, 1, K) for all i",
        "The expected loss: a wrong class costs 1, the right one 0.",
    )


@derivation("bayes-squared-loss", source=NOTES)
def bayes_squared_loss(d: Derivation) -> None:
    """Bayes estimator under squared loss: the posterior mean.

    Expectations are over the posterior of $theta$, which may be any distribution with a variance.
    """
    d.assume("theta random")
    d.define("m = E[theta]", "The posterior mean.")
    d.define("v = Var(theta)", "The posterior variance.")
    d.step("E[(theta - a)^2] = v + (a - m)^2", "Multiply out, and use linearity.")
    d.compute("diff(v + (a - m)^2, a)", "The derivative in $a$ is negative below $m$, and positive above.")
    estimate = d.label("hat_theta", "argmin(E[(theta - a)^2], a)", "The estimate with the least expected loss")
    d.conclude(estimate, "E[theta]")
    d.check(theta=[0, 0, 1, 7])
    d.check(theta=["-1000", "0.01", "0.02"])
    losses = {"squared": "z^2", "absolute": "|z|", "0-1, relaxed": "indicator(|z| > 0.2)"}
    d.plot("Three losses, as functions of the error $z = theta - a$.", losses, "z", (-1.5, 1.5), y_label="loss")


@derivation("bayes-absolute-loss", source=NOTES)
def bayes_absolute_loss(d: Derivation) -> None:
    """Bayes estimator under absolute loss: the posterior median.

    Expectations are over the posterior of $theta$, which has a mean. Half of its mass lies at or below $m$; every
    density has such a point.
    """
    d.let(s="2 indicator(theta <= m) - 1")
    d.step("|theta - a| - |theta - m| >= (a - m) s", "For each value of $theta$, by the order of the three points.")
    d.assume("theta random")
    d.step("E[|theta - a|] - E[|theta - m|] >= (a - m) E[s]", "Take expectations.")
    d.assume("E[indicator(theta <= m)] = 1/2")
    d.evaluate("E[s]", "At a median the two sides balance.")
    d.conclude(
        "E[|theta - a|] >= E[|theta - m|]",
        reason="No estimate $a$ has a smaller expected loss than the median",
        instance={"theta": "omega -> 2 m omega"},
        where=["m > 0", "0 < a < 2 m"],
        over="a",
    )
    d.check(theta=[0, 1, 2, 9], m=1, a=3)
    d.check(theta=["-1000", "0.01", "0.02", "0.03", "0.05", "0.08"], m="0.02", a="0.019")


@derivation("bayes-zero-one-limit", source=NOTES)
def bayes_zero_one_limit(d: Derivation) -> None:
    """Bayes estimator under 0-1 loss: the mode, for a Lipschitz posterior density.

    The relaxed loss is 0 if the estimate $a$ is within $epsilon$ of $theta$, and 1 otherwise; its expected value
    is $R(a)$. The posterior density $p$ is assumed to change by at most $L epsilon$ over that distance, as it does
    if its derivative is at most $L$ in absolute value. An estimate that is at least as good as the mode $m$
    then has almost the same density. If the density falls off from its mode at least like a parabola, that estimate
    tends to $m$ as $epsilon$ shrinks.
    """
    d.assume("p function", "R function", "epsilon, L > 0")
    window = "for all t, b with t >= b - epsilon, t <= b + epsilon"
    d.assume(f"p(t) - p(b) <= L epsilon {window}")
    d.define(
        "R(b) = 1 - integral(p(t), t, b - epsilon, b + epsilon) for all b", "The expected loss of the estimate $b$."
    )
    d.step(
        f"p(t) >= p(b) - L epsilon {window}",
        "Exchange the two points: the density is nearly constant in the window.",
    )
    d.step("R(a) >= 1 - 2 epsilon p(a) - 2 L epsilon^2", "Integrate these bounds over the window.")
    d.step("R(a) <= 1 - 2 epsilon p(a) + 2 L epsilon^2")
    d.conclude(
        "|R(a) - (1 - 2 epsilon p(a))| <= 2 L epsilon^2",
        reason="The loss is $1 - 2 epsilon p(a)$, but for a term of second order",
        instance={"p": "t -> h - L abs(t - a)"},
    )
    d.step("R(m) <= 1 - 2 epsilon p(m) + 2 L epsilon^2", "The same at the mode.")
    better = ["R(a) <= R(m)", "c > 0", "p(m) - p(a) >= c (a - m)^2"]
    minimum = "1 - 2 epsilon p(a) - 2 L epsilon^2"
    d.step(f"{minimum} <= R(m)", "Let the estimate $a$ be at least as good as the mode.", given=better[0])
    d.step(f"{minimum} <= 1 - 2 epsilon p(m) + 2 L epsilon^2", "Join this to the bound at the mode.", given=better[0])
    d.step("p(m) - p(a) <= 2 L epsilon", "Divide by $2 epsilon$.", given=better[0])
    d.conclude(
        "(a - m)^2 <= 2 L epsilon/c",
        reason="So the best estimate tends to the mode",
        given=better,
        instance={"p": "t -> h - c (t - m)^2"},
    )
    d.check(p="t -> exp(-t^2/2)/sqrt(2 pi)", L="1/4", epsilon="0.1", a="1/2")
    d.check(p="t -> 1/(pi (1 + t^2))", L="1/4", epsilon="0.001", a=2)
    d.check(p="t -> t^2 exp(-t) indicator(t > 0)/2", L="1/4", epsilon="1/2", a="2.02", m=2, c="0.05")


@derivation("zero-one-risk", source=f"{SLIDES}, slide 33")
def zero_one_risk(d: Derivation) -> None:
    """Risk of a classification under 0-1 loss.

    Write $p_k$ for the posterior probability of class $k$. The risk $R(i)$ of choosing class $i$ is the chance
    that this is wrong.
    """
    classes(d)
    d.conclude(d.evaluate("R(i)", "The sum has every term but one."), "1 - p_i")
    d.check(K=3, i=2, p=["0.5", "0.3", "0.2"])
    d.check(K=5, i=5, p=["0.01", 0, "0.09", "0.4", "0.5"])
    d.conclude(
        "R(1) - R(2) = 2 (1/2 - p_1)",
        reason="With two classes, the first is better just when $p_1 > 1/2$",
        given="K = 2",
    )
    d.conclude("min(R(1), R(2)) = 1 - max(p_1, p_2)", reason="The least risk", given="K = 2")
    d.check(K=2, i=1, p=["0.3", "0.7"])


@derivation("reject-option", source=f"{SLIDES}, slide 34")
def reject_option(d: Derivation) -> None:
    """Classification with a reject option.

    Write $p_k$ for the posterior probability of class $k$. Declining costs $lambda$ whatever the class. Choose the
    most probable class if its probability exceeds $1 - lambda$, and otherwise decline.
    """
    classes(d)
    d.assume("0 < lambda < 1")
    d.evaluate("R(i)", "The risk of choosing class $i$.")
    d.let(D="sum(lambda p_k, k, 1, K)")
    d.label("R_reject", "D", "The risk of declining")
    d.evaluate("D", "The probabilities add up to one.")
    d.conclude("argmin(R(i), i) = argmax(p_i, i)", reason="The best class is the most probable one")
    d.conclude("R(i) < D", reason="It beats declining", given="p_i > 1 - lambda")
    d.conclude("R(i) >= D", reason="It does not", given="p_i <= 1 - lambda")
    d.check(K=3, i=1, p=["0.85", "0.1", "0.05"], **{"lambda": "0.2"})
    d.check(K=4, i=3, p=["0.1", "0.2", "0.4", "0.3"], **{"lambda": "0.5"})
    risks = {"least risk": "min(q, 1 - q, 0.25)", "choose class 1": "1 - q", "choose class 2": "q"}
    d.plot(
        "Two classes, with $q = p_1$ and $lambda = 0.25$. In the shaded range it is best to decline.",
        risks,
        "q",
        (0, 1),
        shade=[(0.25, 0.75)],
        y_label="risk",
    )


@derivation("discriminants-agree", source=f"{SLIDES}, slides 35–37")
def discriminants_agree(d: Derivation) -> None:
    """Equivalent discriminant functions under 0-1 loss.

    At a point of the input space, class $k$ has the density $f_k$, the prior $q_k$ and the posterior $p_k$.
    """
    classes(d)
    d.assume("f_k > 0", "q_k > 0", "Z > 0", "p_k = f_k q_k/Z for all k with k >= 1", sequences=["f", "q"])
    d.step("-R(i) = p_i - 1 = f_i q_i/Z - 1", "The three differ by an added constant and a positive factor.")
    d.conclude("argmax(-R(i), i) = argmax(p_i, i) = argmax(f_i q_i, i)")
    d.conclude(
        "sign(R(2) - R(1)) = sign(f_1 q_1 - f_2 q_2)",
        reason="Two classes need only the sign of one difference",
        given="K = 2",
    )
    d.check(K=3, f=[1, 4, 2], q=["0.5", "0.25", "0.25"], Z=2, p=["1/4", "1/2", "1/4"])
    d.check(K=2, f=["0.98", "0.03"], q=["0.008", "0.992"], Z="0.0376", p=["49/235", "186/235"])
