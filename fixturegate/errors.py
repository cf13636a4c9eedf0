"""The failures that are expected, and so are reported without a traceback."""


class FixturegateError(Exception):
    """The work could not be done; the message says why. Exit code 1."""


class UsageError(FixturegateError):
    """Wrong arguments or settings. Exit code 2."""


class InputError(FixturegateError):
    """Bytes that cannot be read. The message never quotes them, since they may be a secret."""

    def __init__(self, rule: str, message: str, remedy: str, line: int = 1, column: int = 1):
        super().__init__(rule, message, remedy, line, column)
        self.rule = rule
        self.message = message
        self.remedy = remedy
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return self.message


def describe_crash(error: BaseException) -> str:
    """Where a bug struck, without the exception's text, which may quote a fixture."""
    import os
    import traceback

    frames = traceback.extract_tb(error.__traceback__)[-4:]
    places = " > ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames)
    return f"this is a bug in fixturegate, please report it: {type(error).__name__} at {places}"
