"""Terms about three events or variables, with their value on a table. It shares no code with bayes_sym.

A term is a tuple whose first item names its operator. A table maps each outcome (x, y, z) to its probability.
"""

import math
from collections import Counter
from itertools import product

VARIABLES = "xyz"
EVENTS = "ABC"


def compute_mass(table, names, point):
    positions = [VARIABLES.index(name) for name in names]
    return sum(mass for outcome, mass in table.items() if all(outcome[k] == point[k] for k in positions))


def evaluate_term(term, tables, point):
    """Return the value of `term` at the outcome `point`. `tables` has the tables of p and q, and a cache."""
    cache = tables.setdefault("cache", {})
    is_constant = term[0] in ("P", "H", "I") or (term[0] in ("E", "Var", "Cov") and not term[-1])
    key = term, None if is_constant else point
    if key not in cache:
        cache[key] = compute_term(term, tables, point)
    return cache[key]


def compute_term(term, tables, point):
    kind, *parts = term
    table = tables["q" if kind == "q" else "p"]

    def value(part, outcome=point):
        return evaluate_term(part, tables, outcome)

    def average(function, names):
        positions = [VARIABLES.index(name) for name in names]
        rows = [(o, m) for o, m in table.items() if m and all(o[k] == point[k] for k in positions)]
        return sum(mass * function(outcome) for outcome, mass in rows) / sum(mass for _, mass in rows)

    def entropy(names):
        masses = Counter()
        for outcome, mass in table.items():
            masses[tuple(outcome[VARIABLES.index(name)] for name in names)] += mass
        return -sum(mass * math.log(mass) for mass in masses.values() if mass)

    match kind:
        case "number":
            return parts[0]
        case "variable":
            return point[VARIABLES.index(parts[0])]
        case "event":
            return point[parts[0]] == 1
        case "above":
            return value(parts[0]) > parts[1]
        case "not":
            return not value(parts[0])
        case "log" | "exp":
            return getattr(math, kind)(value(parts[0]))
        case "abs":
            return abs(value(parts[0]))
        case "square":
            return value(parts[0]) ** 2
        case "P":
            condition = parts[1] or ("number", True)
            joint = average(lambda outcome: value(parts[0], outcome) and value(condition, outcome), "")
            return joint / average(lambda outcome: value(condition, outcome), "")
        case "p" | "q":
            return compute_mass(table, parts[0] + parts[1], point) / compute_mass(table, parts[1], point)
        case "H":
            return entropy(parts[0] + parts[1]) - entropy(parts[1])
        case "I":
            first, second, given = parts
            return entropy(first + given) + entropy(second + given) - entropy(first + second + given) - entropy(given)
        case "sum":
            position = VARIABLES.index(parts[0])
            values = {outcome[position] for outcome in table}
            return sum(value(parts[1], (*point[:position], item, *point[position + 1 :])) for item in values)
        case "E":
            return average(lambda outcome: value(parts[0], outcome), parts[1])
        case "Var" | "Cov":
            first, last, given = parts[0], parts[-2], parts[-1]
            means = [value(("E", part, given)) for part in (first, last)]
            return average(lambda o: (value(first, o) - means[0]) * (value(last, o) - means[1]), given)
    left, right = value(parts[0]), value(parts[1])
    if kind == "div":
        return left / right
    if kind in ("and", "or"):
        return (left and right) if kind == "and" else (left or right)
    return {"add": left + right, "sub": left - right, "mul": left * right}[kind]


def draw_table(random, values, parents):
    """Return a positive table on `values`, in which variable k depends only on the earlier positions `parents[k]`."""
    rows = {}

    def get_factor(outcome, position):
        key = position, *(outcome[parent] for parent in parents[position])
        if key not in rows:
            weights = [random.random() ** random.choice((1, 4)) + 1e-3 for _ in values[position]]
            rows[key] = {item: weight / sum(weights) for item, weight in zip(values[position], weights, strict=True)}
        return rows[key][outcome[position]]

    return {outcome: math.prod(get_factor(outcome, k) for k in range(3)) for outcome in product(*values)}
