import pytest

import bayes_sym
from bayes_sym import InputError

PRIOR, POSITIVE = {"ill": 0.008, "well": 0.992}, {"ill": 0.98, "well": 0.03}
EXAMPLES = {
    "outlook": "sunny sunny overcast rain rain rain overcast sunny sunny rain sunny overcast overcast rain".split(),
    "wind": "weak strong weak weak weak strong strong weak weak weak strong strong weak strong".split(),
    "play": "no no yes yes yes no yes no yes yes yes yes yes no".split(),
}


@pytest.mark.parametrize(
    ("calculate", "message"),
    [
        (lambda: bayes_sym.bayes_table({"a": 0.5, "b": 0.6}, [1, 1]), "adds up to 1.1"),
        (lambda: bayes_sym.bayes_table(PRIOR, {"ill": 1}), "lacks 'well'"),
        (lambda: bayes_sym.bayes_table(PRIOR, [0, 0]), "rules these data out"),
        (lambda: bayes_sym.bayes_table(PRIOR, [-1, "x"]), "at least 0"),
        (lambda: bayes_sym.naive_bayes(EXAMPLES, {"outlook": "snow"}, target="play"), "no example has 'snow'"),
        (lambda: bayes_sym.naive_bayes(EXAMPLES, {"sky": "rain"}, target="play"), "no column 'sky'"),
        (lambda: bayes_sym.m_estimate(6, 5, m=1, p=0.5), "from 0 to 5"),
    ],
)
def test_invalid_table_raises_input_error(calculate, message):
    with pytest.raises(InputError, match=message):
        calculate()


def test_names_are_escaped_in_report(tmp_path):
    table = bayes_sym.bayes_table({"<b>$x$": 0.5, r"\input{a}": 0.5}, [0.1, 0.2])
    for suffix, markup in (("html", "<b>$"), ("tex", r"\input{a}")):
        bayes_sym.write_report(table, path := tmp_path / f"table.{suffix}")
        assert markup not in path.read_text("utf-8") and "<b>＄" not in path.read_text("utf-8")
