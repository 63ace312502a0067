"""The sign lattice: a sign is a bit set of the cases negative, zero and positive that remain possible."""

from __future__ import annotations

from itertools import product

from flint import fmpq

from bayes_sym.core import ops

NEGATIVE, ZERO, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
DECIDED_SIGNS = (0, NEGATIVE, ZERO, POSITIVE)
SIGN_OF: dict[ops.Op, int] = {
    ops.LT: NEGATIVE,
    ops.EQ: ZERO,
    ops.GT: POSITIVE,
    ops.LE: NONPOSITIVE,
    ops.NE: NONZERO,
    ops.GE: NONNEGATIVE,
}
RELATION_OF = {sign: relation for relation, sign in SIGN_OF.items()}

_CASES = [[value for value in (-1, 0, 1) if infer_sign & 1 << value + 1] for infer_sign in range(8)]
_PRODUCT_TABLE = [[sum({1 << a * b + 1 for a, b in product(left, right)}) for right in _CASES] for left in _CASES]


def multiply_signs(left: int, right: int) -> int:
    return _PRODUCT_TABLE[left][right]


def add_signs(left: int, right: int) -> int:
    union = left | right
    return ANY if union & NONZERO == NONZERO and ZERO not in (left, right) else union & NONZERO | left & right & ZERO


def exponentiate_sign(sign: int, exponent: int) -> int:
    return sign if exponent % 2 else sign & ZERO | POSITIVE * bool(sign & NONZERO)


def get_number_sign(value: fmpq) -> int:
    return POSITIVE if value > 0 else NEGATIVE if value else ZERO
