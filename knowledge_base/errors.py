"""What can go wrong with the shop's knowledge. Each message tells an admin the cause and what to do."""


class KnowledgeError(Exception):
    """The root of this package's errors."""


class UnreadableDocument(KnowledgeError):
    """The file is empty, damaged, encrypted or holds no text."""


class UnsupportedDocument(KnowledgeError):
    """The file's name or type is not one that can be read."""


class DocumentTooLarge(KnowledgeError):
    """The file is past the size limit."""


class UnknownDocument(KnowledgeError):
    """No document, or no version of it, has that id."""


class BadImport(KnowledgeError):
    """A file of rows cannot be applied as it is. The message names the row at fault."""


class NotFound(KnowledgeError):
    """No site, FAQ entry, product, feed or notice has that id."""


class LeaseLost(Exception):
    """A row of work was deleted or changed, is not due, or is in another worker's hands. No user sees this."""
