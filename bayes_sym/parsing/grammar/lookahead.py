"""Token-level decisions that operator precedence needs: where a factor starts, and where an integrand ends."""

from bayes_sym.parsing.cursor import TokenCursor
from bayes_sym.parsing.lexer import split_word

_OPERATOR_KINDS = frozenset(("+", "-", "*", "/", "^", "{", "}", "(", ")", "rel", "num"))
_MAX_PRODUCT_WORD_LENGTH = 6
_MAX_AMBIGUOUS_WORDS = 20


def is_at_differential(cursor: TokenCursor) -> bool:
    """Return whether a differential such as dx starts here. A braced `{d}` is replaced by a plain `d`."""
    start = cursor.position
    if cursor.is_at("{", "name", "}") and cursor.peek_token(1).value == "d":
        width = sum(token.width for token in cursor.tokens[start : start + 3])
        cursor.tokens[start : start + 3] = [cursor.peek_token(1)._replace(width=width)]
    following = cursor.peek_token(1)
    if cursor.peek_token().value != "d" or following.value == "d":
        return False
    if cursor.is_at("name", "{", "name", "}"):
        return True
    if following.kind in "([":
        later_values = [cursor.tokens[index].value for index in cursor.get_level_indices(start + 1)]
        return cursor.peek_token().style == "upright" or "d" not in later_values
    return following.kind in ("name", "accent") and (cursor.peek_token(2).kind != "^" or _has_final_square(cursor))


def _has_final_square(cursor: TokenCursor) -> bool:
    """Return whether the differential that starts here is a dσ² that ends its integral."""
    return cursor.peek_token(3).value == "2" and cursor.peek_token(4).kind in ("end", "rel", "}", ")", "]")


def is_at_opening_bar(cursor: TokenCursor) -> bool:
    """Return whether the `|` after a factor opens an absolute value, which requires a matching `|`."""
    if cursor.in_absolute_value or cursor.peek_token(1).kind in ("|", "_"):
        return False
    return cursor.get_level_kinds(cursor.position).count("|") % 2 == 0


def is_at_times_letter(cursor: TokenCursor) -> bool:
    """Return whether the next name is the multiplication sign of `9.3 x 10^-10` or `2 x 3`."""
    letter, following = cursor.tokens[cursor.position], cursor.tokens[cursor.position + 1]
    if following.kind != "num" or letter.value not in "xX" or cursor.peek_token(-1).kind != "num":
        return False
    if cursor.peek_token(2).kind == "^":
        return following.value == "10"
    return bool(letter.lead and following.lead)


def split_word_token(cursor: TokenCursor) -> None:
    """Replace the next token, a word that may be prose, by its letters, and record the error for the case of prose."""
    token, following = cursor.peek_token(), cursor.peek_token(1)
    word = token.value
    is_beside_operator = not _OPERATOR_KINDS.isdisjoint((following.kind, cursor.peek_token(-1).kind))
    is_between_spaces = token.lead and following.lead and following.kind in ("num", "(", "frac", "func")
    if len(word) > 2 or not is_beside_operator or following.kind in ("name", "word") or is_between_spaces:
        is_applied = following[:4] == ("(", "", "", 0)
        cause = "is not a known function" if is_applied else "reads as a word, not as mathematics"
        cursor.ambiguous_words.append((word, cursor.create_error(f"'{word}' {cause}")))
        if len(word) > _MAX_PRODUCT_WORD_LENGTH or len(cursor.ambiguous_words) > _MAX_AMBIGUOUS_WORDS:
            raise cursor.ambiguous_words[0][1]
    letters = split_word(word)
    cursor.replace_token([letter._replace(style="letter") if letter.kind == "name" else letter for letter in letters])
