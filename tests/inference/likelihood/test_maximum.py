import pytest

from bayes_sym import derive

HEIGHTS = [161, 165, 158, 163, 160, 181, 184]


@pytest.mark.slow
def test_mixture_mle_is_the_global_maximum():
    mle = derive("x ~ 0.3 Normal(a, 25) + 0.7 Normal(b, 25)", data=HEIGHTS, results="mle", timeout=120).mle
    assert list(map(float, mle.values)) == pytest.approx([182.5, 161.4], abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("likelihood", "reason"),
    [
        ("x ~ 0.5 Normal(a, 25) + 0.5 Normal(b, 25)", "several equally high maxima"),
        ("x ~ 0.5 Normal(170, 100) + 0.5 Normal(mu, v)", "without bound"),
        ("x ~ Cauchy(a + b, 20)", "flat top"),
    ],
)
def test_tied_or_unbounded_likelihood_has_no_mle(likelihood, reason):
    mle = derive(likelihood, data=HEIGHTS, results="mle", timeout=120).mle
    assert not mle.exists and not mle.values
    assert reason in mle.reason
