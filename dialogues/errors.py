"""What can go wrong in a conversation."""


class DialogueError(Exception):
    """The root of this package's errors."""


class UnknownConversation(DialogueError):
    """No conversation has that id."""


class InvalidTransition(DialogueError):
    """The state table has no such move from the conversation's state."""


class CustomerBlocked(DialogueError):
    """Staff have blocked this customer."""


class NotAccepted(DialogueError):
    """What the customer gave cannot be stored."""


class ConversationChanged(DialogueError):
    """Someone else wrote to the conversation first, so this work is out of date."""
