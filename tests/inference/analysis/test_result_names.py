from bayes_sym import derive


def test_a_full_conditional_is_selected_by_its_result_name():
    model = derive("x ~ Poisson(theta)", ["theta ~ Gamma(2, b)", "b ~ Gamma(1, 1)"], results="conditional_b")
    assert model.conditional_b.text == "Gamma(shape = 3, rate = theta + 1)"
