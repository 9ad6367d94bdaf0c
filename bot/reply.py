"""What the bot says."""

from typing import Literal

from pydantic import BaseModel

ReplyKind = Literal["answer", "clarify", "prompt", "chat", "decline", "handoff"]


class Source(BaseModel):
    document: str
    version: int | None = None
    """Of a document. Other sources have none."""
    title: str
    page: int | None
    url: str | None = None
    product: str | None = None
    """The name of the product that it is about."""
    quote: str

    @property
    def citation(self) -> str:
        return ", ".join(filter(None, [self.title, self.document, f"page {self.page}" if self.page else ""]))


class Button(BaseModel):
    label: str
    """Pressing the button sends this as the customer's message."""


class Reply(BaseModel):
    kind: ReplyKind
    text: str
    """Markdown, limited to paragraphs, lists, bold and links."""
    short_answer: str | None = None
    confidence: float
    route: str
    buttons: list[Button] = []
    sources: list[Source] = []
