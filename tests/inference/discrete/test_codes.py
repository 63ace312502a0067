import bayes_sym

PRIOR, POSITIVE = {"ill": 0.008, "well": 0.992}, {"ill": 0.98, "well": 0.03}


def test_mean_length_equals_entropy_only_for_dyadic_probabilities():
    dyadic = bayes_sym.code_lengths(["1/4", "1/16", "1/8", "1/16", "1/2"])
    assert [len(word) for word in dyadic.code.values()] == [2, 4, 3, 4, 1]
    assert not any(a != b and b.startswith(a) for a in dyadic.code.values() for b in dyadic.code.values())
    assert dyadic.entropy.text == dyadic.mean_length.text == "15/8"
    thirds = bayes_sym.code_lengths([1 / 3, 2 / 3])
    assert (thirds.entropy.value, thirds.mean_length.text) == ("0.91829583405448951479", "1")
    assert dyadic.verdict == thirds.verdict == "proved"


def test_mdl_equals_map_only_with_optimal_codes():
    likelihood, prior = {"a": 0.1, "b": 0.3}, {"a": 0.5, "b": 0.5}
    assert bayes_sym.description_lengths(likelihood, prior=prior).choice == "b"
    other = bayes_sym.description_lengths(likelihood, prior=prior, bits={"a": 1, "b": 4})
    assert (other.choice, other.map.text) == ("a", "b")
