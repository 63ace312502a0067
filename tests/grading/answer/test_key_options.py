"""The options of a key: tolerances, choices, the course's own families, and the marks of parts."""

import pytest

from bayes_sym import check
from bayes_sym.grading.answer import describe_key, get_key_options, make_key, read_answer, validate_key
from bayes_sym.runtime.errors import InputError, Unreadable

GALENSHORE = {"Galenshore(a, t)": "2 t^(2a) y^(2a-1) exp(-t^2 y^2)/Gamma(a), y > 0"}


@pytest.mark.parametrize(
    ("reference", "answer", "options", "expected"),
    [
        ("0.3", "0.31", {"tolerance": 0.01}, "correct"),
        ("0.3", "0.3101", {"tolerance": 0.01}, "incorrect"),
        ("-200", "-190", {"relative_tolerance": "0.05"}, "correct"),
        ("-200", "-189", {"relative_tolerance": "0.05"}, "incorrect"),
        ("0", "0.001", {"tolerance": 0.01, "relative_tolerance": 0.05}, "correct"),
        ("[1.53, 4.45]", "(1.5, 4.4)", {"tolerance": 0.06}, "correct"),
        ("[1.53, 4.45]", "(1.5, 4.3)", {"tolerance": 0.06}, "incorrect"),
        ("(8/9)^15", "mean(rexp(1e4, rgamma(1e4, 15, 400)) > 50)\n[1] 0.1738", {"tolerance": 0.01}, "correct"),
        ("x/3", "x/3 + 0.001", {"tolerance": 0.01}, "incorrect"),
    ],
)
def test_tolerances_apply_to_numbers(reference, answer, options, expected):
    assert check(reference, answer, **options).mark == expected


@pytest.mark.parametrize(
    ("reference", "answer", "expected"),
    [
        *(("B", answer, "correct") for answer in ("b", "(B)", "B.", "The answer is B", "B, because it is a mode")),
        *(("B", answer, "incorrect") for answer in ("A", "option c")),
        *(("B", answer, "undecided") for answer in ("B or C", "not B", "B, C", "B?", "E", "B. No wait, C")),
        ("A, C", "c and a", "correct"),
        ("A, C", "A", "incorrect"),
    ],
)
def test_lettered_choices(reference, answer, expected):
    assert check(reference, answer, choices=["A", "B", "C"]).mark == expected


def test_choices_match_by_text_or_letter():
    choices = ["the mean", "the median", "the mode"]
    marks = [check("the median", answer, choices=choices).mark for answer in ("The median.", "b", "the mode", "")]
    assert marks == ["correct", "correct", "incorrect", "unreadable"]
    assert "median" not in check("the median", "a", choices=choices, hints_only=True).feedback


@pytest.mark.parametrize(
    "answer", ["no idea", "yes and no", "No, yes", "it depends", "maybe no", "No, but yes if n > 1"]
)
def test_unclear_yes_or_no_is_reviewed(answer):
    assert check("no", answer).mark == "undecided"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("galenshore(t = d, a = 1)", "correct"),
        ("Rayleigh(1/(d sqrt(2)))", "correct"),
        ("2 d^2 u exp(-d^2 u^2)", "correct"),
        ("Galenshore(1, d^2)", "incorrect"),
        ("Gamma(2, d)", "incorrect"),
        ("Galenshore(1)", "unreadable"),
    ],
)
def test_defined_family_is_compared_by_its_density(answer, expected):
    assert check("theta ~ Galenshore(1, d)", answer, "d > 0", families=GALENSHORE).mark == expected


def test_undefined_family_is_compared_only_with_itself():
    marks = [check("theta ~ Galenshore(1, d)", answer).mark for answer in ("Galenshore(2/2, d)", "Gamma(2, d)")]
    assert marks == ["correct", "undecided"]


@pytest.mark.parametrize(
    ("reference", "options", "message"),
    [
        ("1", {"tolerance": -1}, "not negative"),
        ("1", {"relative_tolerance": "five"}, "relative_tolerance"),
        ("D", {"choices": ["A", "B"]}, "among the `choices`"),
        ("A", {"choices": "AB"}, "must be a list"),
        ("t ~ Own(2)", {"families": {"Gamma(a)": "x"}}, "a new name"),
        ("t ~ Own(2)", {"families": {"Own(a)": "a x y"}}, "exactly one symbol"),
    ],
)
def test_invalid_options_are_refused(reference, options, message):
    with pytest.raises(InputError, match=message):
        validate_key(make_key(reference, **options), timeout=10)


def test_options_survive_a_round_trip():
    key = make_key("B", tolerance=0.5, choices=["A", "B"], aliases={"a": "alpha"}, families=GALENSHORE)
    assert make_key(key.reference, **get_key_options(key)) == key


@pytest.mark.parametrize(
    ("reference", "answer", "expected"),
    [
        ("(1, 2, 3)", "(0, 2, 4)", ("incorrect", "correct", "incorrect")),
        ("mean = 1, variance = 2", "variance = 2, mean = 5", ("incorrect", "correct")),
        ("t ~ Gamma(2, 3)", "Gamma(rate = 3, shape = 1)", ("incorrect", "correct")),
        ("(1, 2)", "(1, 2, 3)", ()),
        ("{1, 2}", "{1, 3}", ()),
    ],
)
def test_parts_are_marked_in_the_order_of_the_reference(reference, answer, expected):
    assert check(reference, answer).parts == expected
    assert not expected or describe_key(make_key(reference)).part_count == len(expected)


def test_preview_reads_without_comparing():
    key = make_key("t ~ Gamma(2, 3)")
    assert read_answer(key, "So we get dgamma(t, 5, 7).").read_as == "Gamma(shape = 5, rate = 7)"
    with pytest.raises(Unreadable) as error:
        read_answer(None, "y = 1 + * 2")
    assert error.value.text[error.value.position] == "*"


@pytest.mark.parametrize(
    ("reference", "answer", "expected"),
    [
        ("9/22", "0.4", "too few digits"),
        ("9/22", "8/20 = 0.4", ""),
        ("9/22", "8/20\n= 0.4", ""),
        ("mean = 9/22", "8/20", "mode for mean"),
        ("MAP = 9/22", "8/20", ""),
        ("t ~ Gamma(14, 5)", "Gamma(14, 1/5)", "rate for scale"),
        ("t ~ Gamma(14, 5)", "Gamma(shape = 14, scale = 5)", "reciprocal"),
        ("t ~ Gamma(14, 5)", "stats.gamma(14, scale=5)", "reciprocal"),
    ],
)
def test_diagnosis_is_true_of_what_the_student_wrote(reference, answer, expected):
    result = check(reference, answer)
    assert (result.mark, result.diagnosis) == ("incorrect", expected)


@pytest.mark.parametrize(
    ("answer", "mark"),
    [("median", "correct"), ("Median, because the mean is for squared loss", "correct"), ("mean, median", "undecided")],
)
def test_choice_may_lack_its_article_or_have_a_reason(answer, mark):
    assert check("the median", answer, choices=["the mean", "the median", "the mode"]).mark == mark
