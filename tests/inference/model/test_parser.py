import pytest

from bayes_sym import InputError, derive


@pytest.mark.parametrize("likelihood", ["y_i ~ Poisson(t_i theta)", "y ~ Poisson(t_i theta)", "y ~ Poisson(t theta)"])
def test_covariate_is_read_from_its_column(tmp_path, likelihood):
    (path := tmp_path / "data.csv").write_text("t,y\n2,1\n4,7\n", "utf-8")
    calculation = derive(likelihood, "theta ~ Gamma(3, 5)", data=path, results="posterior")
    assert calculation.posterior.text == "Gamma(shape = 11, rate = 11)"
    assert calculation.as_json()["columns"] == {"y": "y", "t": "t"}


def test_indexed_covariate_is_summed():
    assert derive("y_i ~ Poisson(x_i theta)", results="mle").mle.text == "sum(y_i, i, 1, n)/sum(x_i, i, 1, n)"


def test_summary_names_the_selected_column(tmp_path):
    (path := tmp_path / "data.csv").write_text("name,calls\nA,5\nB,2\n", "utf-8")
    assert "x is the column “calls”" in str(derive("x ~ Poisson(theta)", data=path, results="mle"))


@pytest.mark.parametrize(
    ("likelihood", "options", "message"),
    [
        ("y_t ~ Normal(theta y_{t-1}, 1)", {}, "one independent observation"),
        ("y_i ~ Normal(theta x_i + x, 1)", {}, "two quantities"),
        ("y_i ~ Poisson(t_i theta)", {"data": [1, 2]}, "must have 2 numbers"),
        ("x ~ Poisson(theta)", {"prior": "theta ~ Gamma(x, 1)"}, "prior depends on x"),
        ("x ~ Poisson(theta)", {"prior": "flat"}, "for a flat prior"),
        ("x ~ Poisson(theta)", {"prior": "1/theta"}, "expected a line such as"),
        ("x ~ Poisson(theta)", {"assume": "t > 2"}, "no symbol of the likelihood"),
        ("x ~ Poisson(theta)", {"data": "1 2 x=3"}, "its own name"),
        ("x ~ Poisson(theta)", {"data": "x=1,2 x=3"}, "its own name"),
        ("x ~ Poisson(theta)", {"data": [1], "column": "calls"}, "needs a file"),
        ("x ~ Poisson(theta)", {"data": {"x": [1]}, "column": {"z": "x"}}, "--column names z"),
    ],
)
def test_unusable_input_is_rejected(likelihood, options, message):
    with pytest.raises(InputError, match=message):
        derive(likelihood, **options)
