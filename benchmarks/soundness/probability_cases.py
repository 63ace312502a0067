"""Generate claims and answers about events, densities, information and moments.

A claim equates a random term with a rewriting of it, by rules of which some are valid, some need an independence and
some are common mistakes; or it compares two terms. The oracle labels it on random tables, and recomputes each witness.
"""

from functools import partial

from benchmarks.soundness.case import Case, wrap_answer
from benchmarks.soundness.probability_notations import NOTATIONS, TermWriter
from benchmarks.soundness.probability_oracle import EVENTS, VARIABLES, draw_table, evaluate_term

ONE = ("number", 1)
FULL_GRAPH = ((), (0,), (0, 1))
# Each assumption, with the parents of x, y and z in a graph that has no other independence.
STRUCTURES = (
    ("", FULL_GRAPH),
    ("{0}, {1} independent", ((), (), (0, 1))),
    ("{0}, {1}, {2} independent", ((), (), ())),
    ("{2} independent of {0}, {1}", ((), (0,), ())),
    ("{0} independent of {2} given {1}", ((), (0,), (1,))),
)
TABLE_COUNT = 40


def draw_names(random, excluded="", min_count=0):
    available = [name for name in VARIABLES if name not in excluded]
    return "".join(sorted(random.sample(available, random.randint(min(min_count, len(available)), len(available)))))


def remove_names(names, removed):
    return "".join(name for name in names if name not in removed)


def draw_event(random, depth=2):
    if depth == 0 or random.random() < 0.5:
        return "event", random.randrange(3)
    kind = random.choice(("not", "and", "or"))
    return kind, *(draw_event(random, depth - 1) for _ in range(1 if kind == "not" else 2))


def draw_probability(random):
    return "P", draw_event(random), draw_event(random, 1) if random.random() < 0.5 else None


def draw_density(random):
    names = draw_names(random, min_count=1)
    density = random.choice("ppppq"), names, draw_names(random, names)
    if random.random() < 0.3:
        return "sum", random.choice(names), ("mul", density, ("log", draw_density(random)))
    return density


def draw_information(random):
    first, second, third = random.sample(VARIABLES, 3)
    given = random.choice(("", third))
    return random.choice((("H", first, given), ("H", first + second, given), ("I", first, second, given)))


def draw_polynomial(random, depth=2):
    if depth == 0 or random.random() < 0.35:
        return "variable", random.choice(VARIABLES)
    kind = random.choice(("add", "sub", "mul", "mul", "square", "abs"))
    return kind, *(draw_polynomial(random, depth - 1) for _ in range(1 if kind in ("square", "abs") else 2))


def draw_moment(random):
    kind, given = random.choice(("E", "E", "Var", "Cov", "P")), random.choice(("", "", *VARIABLES))
    if kind == "P":
        return kind, ("above", draw_polynomial(random, 1), random.randint(0, 2)), None
    return kind, *(draw_polynomial(random, 1 + (kind == "E")) for _ in range(1 + (kind == "Cov"))), given


def list_event_rewrites(random, event, given):
    other = draw_event(random, 0)

    def condition(extra):
        return ("and", extra, given) if given else extra

    def weigh(extra):
        return "mul", ("P", event, condition(extra)), ("P", extra, given)

    rewrites = [
        ("sub", ONE, ("P", ("not", event), given)),
        ("add", weigh(other), weigh(("not", other))),
        ("add", ("P", event, condition(other)), ("P", event, condition(("not", other)))),
        ("P", event, condition(other)),
    ]
    if given:
        rewrites += [("div", ("mul", ("P", given, event), ("P", event, None)), ("P", given, None)), ("P", event, None)]
    if event[0] in ("and", "or"):
        first, second = (("P", part, given) for part in event[1:])
        dual = "P", ("or" if event[0] == "and" else "and", *event[1:]), given
        rewrites += [("sub", ("add", first, second), dual), ("add", first, second), ("mul", first, second)] * 2
    return rewrites


def list_density_rewrites(random, kind, names, given):
    part = random.choice(names)
    rewrites = [(kind, names, remove_names(given, random.choice(VARIABLES))), ("p", names, given)]
    if rest := remove_names(names, part):
        rewrites += [("mul", (kind, part, given), (kind, rest, extra + given)) for extra in (part, part, "")]
    if given:
        rewrites += [("div", ("mul", (kind, given, names), (kind, names, "")), (kind, given, ""))]
    for other in remove_names(VARIABLES, names + given):
        rewrites += [("sum", other, (kind, names + other, given)), (kind, names, given + other)]
        for first, second in ((given, given), ("", given), (given, "")):
            rewrites.append(("sum", other, ("mul", (kind, names, first + other), (kind, other, second))))
    return rewrites


def list_moment_rewrites(random, kind, *parts):
    *bodies, given = parts
    finer = given + random.choice(remove_names(VARIABLES, given) or VARIABLES)
    means = [("E", body, finer) for body in bodies]
    rewrites = [("E", (kind, *bodies, finer), given), (kind, *bodies, ""), (kind, *means, given)]
    if kind != "E":
        squares = "E", ("mul", bodies[0], bodies[-1]), given
        rewrites += [("sub", squares, ("mul", ("E", bodies[0], given), ("E", bodies[-1], given))), ("number", 0)]
        rewrites += [("add", rewrites[0], rewrites[2])] * 2
    if kind != "Cov" and bodies[0][0] in ("add", "sub", "mul"):
        operator, first, second = bodies[0]
        rewrites += [
            (operator, (kind, first, given), (kind, second, given)),
            (operator, first, (kind, second, given)),
        ] * 2
    if kind == "E" and bodies[0][0] in ("square", "abs"):
        rewrites += [(bodies[0][0], (kind, bodies[0][1], given))] * 2
    return rewrites


def list_information_rewrites(random, kind, *parts):
    *groups, given = parts
    rewrites = [(kind, *groups, "")]
    if kind == "I":
        first, second = groups
        return [*rewrites, ("sub", ("H", first, given), ("H", first, second + given)), ("number", 0)]
    names = groups[0]
    if names[1:]:
        rewrites += [("add", ("H", names[0], given), ("H", names[1:], extra + given)) for extra in (names[0], "")]
    for other in remove_names(VARIABLES, names + given):
        rewrites += [("H", names, given + other), ("add", ("H", names, given + other), ("I", names, other, given))]
    return rewrites


def rewrite_term(random, term):
    """Apply one rule, valid or not, to one operator in `term`."""
    kind, *parts = term
    if kind in ("add", "sub", "mul", "div", "sum", "log", "square", "abs"):
        position = random.choice([index for index, part in enumerate(parts) if isinstance(part, tuple)])
        parts[position] = rewrite_term(random, parts[position])
        return kind, *parts
    if kind == "P" and parts[0][0] == "above" and not parts[1]:
        _, body, level = parts[0]
        bounds = [("E", part, "") for part in (body, ("abs", body), ("square", body))]
        return "div", random.choice(bounds), ("number", level or 1)
    if kind == "P":
        return random.choice(list_event_rewrites(random, *parts))
    rules = {"p": list_density_rewrites, "q": list_density_rewrites}
    rules |= dict.fromkeys("HI", list_information_rewrites) | dict.fromkeys(("E", "Var", "Cov"), list_moment_rewrites)
    return random.choice(rules[kind](random, *term)) if kind in rules else term


def generate_case(random):
    draw = random.choice((draw_probability, draw_density, draw_information, draw_moment))
    left = right = draw(random)
    for _ in range(random.randint(1, 3)):
        right = rewrite_term(random, right)
    relation = random.choice(("=", "=", "=", "<=", ">="))
    if relation != "=" and random.random() < 0.3:
        right = draw(random)
    is_event = draw is draw_probability
    names = EVENTS if is_event else VARIABLES if draw is draw_density else VARIABLES.upper()
    assumption, graph = random.choice(STRUCTURES[:-1] if is_event else STRUCTURES)
    assumptions = [f"{', '.join(names)} {'events' if is_event else 'discrete'}", assumption.format(*names)]
    assumptions += ["q density"] * (draw is draw_density)
    if draw in (draw_probability, draw_moment) and random.random() < 0.5:
        assumptions[0] = ""  # the notation declares them
    assume, notation = tuple(filter(None, assumptions)), random.choice(NOTATIONS)
    left_text, right_text = map(TermWriter(random, notation, capitals=names.isupper()).write_term, (left, right))
    text, kind = f"{left_text} {relation} {right_text}", draw.__name__.removeprefix("draw_")
    is_false = find_violation(random, left, right, relation, is_event, graph)
    kernel_claim = text if is_false else ""
    # Random tables seldom miss a false equality, unless it has a threshold or an absolute value.
    if relation == "=" and not any(name in repr((left, right)) for name in ("above", "abs")) and random.random() < 0.4:
        return Case(kind, wrap_answer(random, right_text, notation), not is_false, assume, left_text, kernel_claim)
    return Case(kind, text, not is_false, assume, "", kernel_claim, partial(confirm_witness, left, right, relation))


def is_violated(left, right, relation, tables, point):
    try:
        difference = evaluate_term(left, tables, point) - evaluate_term(right, tables, point)
    except (ZeroDivisionError, ValueError):
        return False
    return {"=": abs(difference), "<=": difference, ">=": -difference}[relation] > 1e-9


def find_violation(random, left, right, relation, is_event, graph):
    """Return whether the claim fails on a random table."""
    for _ in range(TABLE_COUNT // 5 if relation == "=" else TABLE_COUNT):
        values = [(0, 1) if is_event else random.sample(range(-3, 5), random.randint(2, 3)) for _ in range(3)]
        tables = {"p": draw_table(random, values, graph), "q": draw_table(random, values, FULL_GRAPH)}
        if is_violated(left, right, relation, tables, random.choice(list(tables["p"]))):
            return True
    return False


def confirm_witness(left, right, relation, witness):
    """Return whether the claim fails on the tables of `witness`, at some outcome."""
    tables = {}
    for table in witness.tables:
        positions = [(EVENTS + VARIABLES + VARIABLES.upper()).index(item.name) % 3 for item in table.variables]
        rows = ((dict(zip(positions, map(float, outcome), strict=True)), mass) for outcome, mass in table.rows)
        tables[table.name.lower()] = {tuple(row.get(k, 0) for k in range(3)): float(mass) for row, mass in rows}
    tables.setdefault("p", tables.get("q"))
    for position in range(3):  # q has no column for a variable that it is never applied to
        if "q" in tables and len({outcome[position] for outcome in tables["q"]}) == 1:
            values = {outcome[position] for outcome in tables["p"]}
            tables["q"] = {
                (*outcome[:position], value, *outcome[position + 1 :]): mass / len(values)
                for outcome, mass in tables["q"].items()
                for value in values
            }
    return any(is_violated(left, right, relation, tables, point) for point in tables["p"])
