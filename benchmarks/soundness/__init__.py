"""Seeded claims and answers of known truth. The generators and oracles share no code with bayes_sym."""
