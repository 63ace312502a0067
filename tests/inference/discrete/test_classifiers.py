from fractions import Fraction

import bayes_sym

PRIOR, POSITIVE = {"ill": 0.008, "well": 0.992}, {"ill": 0.98, "well": 0.03}
EXAMPLES = {
    "outlook": "sunny sunny overcast rain rain rain overcast sunny sunny rain sunny overcast overcast rain".split(),
    "wind": "weak strong weak weak weak strong strong weak weak weak strong strong weak strong".split(),
    "play": "no no yes yes yes no yes no yes yes yes yes yes no".split(),
}


def test_optimal_classifier_differs_from_map_hypothesis():
    classification = bayes_sym.bayes_optimal([0.4, 0.3, 0.3], {1: "+", 2: "-", 3: {"+": 0.1, "-": 0.9}})
    assert (classification.choice, classification["-"].text) == ("-", "57/100")


def test_naive_bayes_with_and_without_m_estimates():
    unsmoothed = bayes_sym.naive_bayes(EXAMPLES, {"outlook": "Sunny", "wind": "strong"}, target="play")
    assert (unsmoothed.choice, unsmoothed.probabilities["no"]) == ("no", Fraction(27, 37))
    smoothed = bayes_sym.naive_bayes(EXAMPLES, {"outlook": "overcast"}, target="play", m=3)
    assert smoothed["outlook | no"].text == bayes_sym.m_estimate(0, 5, m=3, p="1/3").text == "1/8"
