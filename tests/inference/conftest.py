import pytest

from bayes_sym import derive


@pytest.fixture(scope="session")
def symbolic_calculation():
    return derive("x ~ Bernoulli(theta)", "theta ~ Beta(alpha, beta)", timeout=120)


@pytest.fixture(scope="session")
def numeric_calculation():
    return derive("x ~ Bernoulli(theta)", "theta ~ Beta(1, 1)", data=[1] * 30 + [0] * 20, timeout=120)
