"""What can go wrong with a flow."""

from dialogues.errors import DialogueError


class BadYaml(DialogueError):
    """A flow, a test or a Rasa file breaks a rule at this line."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"Line {line}: {cause}")
        self.line, self.cause = line, cause


class StepFailed(DialogueError):
    """The flow cannot go on, so a person must. The message is for staff, and holds no key or server's answer."""
