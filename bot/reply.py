"""What the bot says."""

from typing import Literal

from pydantic import BaseModel

ReplyKind = Literal["answer", "clarify", "prompt", "chat", "decline", "handoff"]


class Card(BaseModel):
    """A product at a glance, in plain text. It has no image, which a browser would fetch from a third party."""

    price: str = ""
    stock: str = ""
    summary: str = ""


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
    card: Card | None = None
    """If the source is a product in the catalogue."""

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
