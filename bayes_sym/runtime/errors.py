"""The errors that reach users."""


class InputError(ValueError):
    """Invalid input. The message names the location and the cause, and is shown without a traceback."""


class Unreadable(InputError):
    """A formula that cannot be parsed; `position` is the index in `text` at which parsing stopped."""

    def __init__(self, message: str, text: str = "", position: int = 0) -> None:
        super().__init__(message, text, position)
        self.message, self.text, self.position = message, text, position

    def __str__(self) -> str:
        if not self.text:
            return self.message
        start = max(0, self.position - 30)
        before, after = self.text[start : self.position], self.text[self.position : self.position + 30]
        return f"{self.message} at character {self.position + 1}: {'…' if start else ''}{before}⟨here⟩{after}"
