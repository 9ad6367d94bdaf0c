"""What can go wrong with the shop's knowledge. Each message tells an admin the cause and what to do."""


class KnowledgeError(Exception):
    """The root of this package's errors."""


class UnreadableDocument(KnowledgeError):
    """The file is empty, damaged, encrypted or holds no text."""
