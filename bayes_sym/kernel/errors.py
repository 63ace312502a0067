"""The exceptions that end a rule or a proof attempt."""


class RuleNotApplicable(Exception):
    """No rule applies. The message names the subexpression or the missing side condition."""


class RingExhausted(Exception):
    """The polynomial ring has no unused generator; the attempt must restart in a larger ring."""


class EmptyCase(Exception):
    """The assumptions of the current case are contradictory."""
