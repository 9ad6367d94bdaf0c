"""The application's errors. Each message names the cause and what to do about it."""

from dialogues.errors import DialogueError
from knowledge_base.errors import KnowledgeError


class BotError(Exception):
    """The root of this package's errors."""


class BadSetting(BotError):
    """An environment variable is invalid, or names something that cannot be reached."""


class ModelsUnavailable(BotError):
    """The models could not be downloaded or prepared."""


class NotSignedIn(BotError):
    """The request has no valid credentials."""


class Forbidden(BotError):
    """The credentials do not allow this."""


class Refused(BotError):
    """The request is understood, but breaks a rule."""


class TryLater(BotError):
    """Nothing was done, and the same request may succeed after `seconds`."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class TooManyRequests(TryLater):
    """A rate limit was reached."""

    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many requests. Try again in {seconds} seconds.", seconds)


class Overloaded(TryLater):
    """This process has as much work as it takes, or is shutting down."""

    def __init__(self, seconds: int) -> None:
        super().__init__("The chat is very busy. Try again shortly.", seconds)


DESKHAND_ERRORS = (BotError, DialogueError, KnowledgeError)
"""Every error meant for a user. The packages may not import each other, so each has its own root."""
