"""Every sign that the kernel proves for a random rational function, under random assumptions, is valid by z3."""

from operator import add, eq, ge, gt, le, lt, mul, ne, sub, truediv
from random import Random

import pytest
import z3

from bayes_sym import kernel, tactics
from bayes_sym.core import ops
from bayes_sym.core.expr import get_rational_value, node, number, symbol
from bayes_sym.core.traversal import get_nodes

RELATIONS = {ops.LT: lt, ops.LE: le, ops.GT: gt, ops.GE: ge, ops.NE: ne, ops.EQ: eq}
INEQUALITIES = (ops.LT, ops.LE, ops.GT, ops.GE)
SYMBOLS = [symbol(name) for name in "xyz"]
Z3_RESOURCE_LIMIT = 2_000_000  # a count of steps, so the result does not depend on the machine


def draw_expression(random, depth):
    if depth == 0:
        return random.choice(SYMBOLS) if random.random() < 0.7 else number(random.randint(1, 3))
    left = draw_expression(random, depth - 1)
    if random.random() < 0.2:
        return node(ops.POW, left, random.choice((2, 2, 3)))
    return random.choice((add, add, sub, mul, mul, truediv))(left, draw_expression(random, random.randrange(depth)))


def draw_problem(seed):
    """Return an expression and assumptions: bounds on most symbols, and up to two relations among them."""
    random = Random(seed)
    bounds = [
        node(relation, variable, random.choice(limits))
        for variable in SYMBOLS
        for relation, limits in (
            (random.choice((ops.GT, ops.GE)), (-1, 0, 0, 1)),
            (random.choice((ops.LT, ops.LE)), (1, 2)),
        )
        if random.random() < (0.8 if relation in (ops.GT, ops.GE) else 0.4)
    ]
    relations = [
        node(random.choice(list(RELATIONS)), draw_expression(random, random.randint(1, 2)), draw_expression(random, 0))
        for _ in range(random.randrange(3))
    ]
    return draw_expression(random, random.randint(2, 3)), (*bounds, *relations)


def convert_to_z3(expr):
    if expr.op is ops.NUMBER:
        return z3.RealVal(str(get_rational_value(expr)))
    if expr.op is ops.SYMBOL:
        return z3.Real(expr.name)
    arguments = list(map(convert_to_z3, expr.args))
    if expr.op is ops.POW:
        return z3.Product([arguments[0]] * expr.args[1].p)
    if expr.op is ops.NEG:
        return -arguments[0]
    if expr.op in (ops.ADD, ops.MUL):
        return z3.Sum(arguments) if expr.op is ops.ADD else z3.Product(arguments)
    return {ops.DIV: truediv, **RELATIONS}[expr.op](*arguments)


def search_counterexample(claim, assumptions):
    """Return z3's answer on whether `claim` fails somewhere that `assumptions` hold and no denominator is 0."""
    denominators = [part.args[1] for expr in (claim, *assumptions) for part in get_nodes(expr) if part.op is ops.DIV]
    solver = z3.SolverFor("QF_NRA")
    solver.set("rlimit", Z3_RESOURCE_LIMIT)
    solver.add(*map(convert_to_z3, assumptions), z3.Not(convert_to_z3(claim)))
    solver.add(*(convert_to_z3(denominator) != 0 for denominator in denominators))
    return solver.check()


def count_confirmed_signs(seeds):
    """Return how many proved signs z3 confirms. Fail on one that it refutes, even outside the listed conditions."""
    confirmed_count = 0
    for seed in seeds:
        expression, assumptions = draw_problem(seed)
        for relation in (*INEQUALITIES, ops.NE):
            claim = node(relation, expression, 0)
            if isinstance(tactics.prove(claim, assumptions), kernel.Proof):
                answer = search_counterexample(claim, assumptions)
                assert answer != z3.sat, f"seed {seed}, relation {relation}"
                confirmed_count += answer == z3.unsat
    return confirmed_count


@pytest.mark.slow
def test_proved_signs_are_valid():
    assert count_confirmed_signs(range(40)) >= 15


def test_oracle_separates_strict_from_weak_inequality():
    x = SYMBOLS[0]
    assert search_counterexample(node(ops.GT, x / (1 + x), 0), [node(ops.GE, x, 0)]) == z3.sat
    assert search_counterexample(node(ops.GE, x / (1 + x), 0), [node(ops.GE, x, 0)]) == z3.unsat
