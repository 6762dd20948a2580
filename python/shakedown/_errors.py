class Error(Exception):
    """Its text is what `shakedown run` would print."""

    def __init__(self, text: str, number: int | None = None) -> None:
        super().__init__(text)
        # Which of the test's failures it is, as the command counts them.
        self._number = number


class Unmet(Error):
    """A check has looked, and has not found what it expected. A test may catch this."""


class Failed(Error):
    """A crash, a check that could not look, or a broken service. The test fails even if it catches this."""


class BadInput(Error):
    """A step, a flow or the project is written wrongly."""
