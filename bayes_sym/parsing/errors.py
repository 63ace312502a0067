"""Errors specific to the parser."""

from bayes_sym.runtime.errors import Unreadable


class UnsupportedNotation(Unreadable):
    """Valid mathematics that the engine cannot represent, such as a matrix. Its verdict is `undecided`."""


class UndefinedDependency(Unreadable):
    """The deferred error for dy/dx, which stands unless an assumption defines the symbol `name`."""

    name = ""
