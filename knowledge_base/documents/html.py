"""HTML that stands as a block within Markdown: headings, paragraphs, lists, tables and links."""

import re
from html.parser import HTMLParser
from itertools import zip_longest

from knowledge_base.documents.blocks import Block, BlockKind, Link, row_text

UNSAID_TAGS = ("del", "s", "strike", "script", "style")
WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
BREAKS = re.compile(r"h[1-6]|p|div|li|[ou]l|t[dhr]|table|caption|summary|details|blockquote|section|d[td]")


def read_html(markup: str) -> list[Block]:
    reader = _Reader()
    reader.feed(markup)
    reader.close()
    reader.handle_endtag("table")  # Ends whatever is still open.
    return reader.blocks


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._text, self._unsaid = "", 0
        self._shape: tuple[BlockKind, int, str] = "paragraph", 1, ""
        self._links: list[Link] = []
        self._open_link: tuple[int, str] | None = None
        self._lists: list[int | None] = []  # For each open list, its last number; None for bullets.
        self._columns: list[str] = []
        self._cells: list[tuple[str, str]] = []  # The open row: each cell's tag and text.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unsaid += tag in UNSAID_TAGS
        self._break_at(tag)
        if tag in ("td", "th"):
            self._cells.append((tag, ""))
        elif tag in ("ol", "ul"):
            self._lists.append(0 if tag == "ol" else None)
        elif tag == "li" and self._lists:
            number = self._lists[-1] = None if self._lists[-1] is None else self._lists[-1] + 1
            self._shape = "item", len(self._lists), f"{number}." if number else "-"
        elif re.fullmatch("h[1-6]", tag):
            self._shape = "heading", int(tag[1]), ""
        elif tag == "a" and WEB_ADDRESS.match(url := dict(attrs).get("href") or ""):
            self._open_link = len(self._text), url

    def handle_endtag(self, tag: str) -> None:
        self._unsaid -= tag in UNSAID_TAGS and self._unsaid > 0
        if tag == "a" and self._open_link:
            self._links.append(Link(self._open_link[0], len(self._text.rstrip()), self._open_link[1]))
            self._open_link = None
        self._break_at(tag)
        if tag in ("ol", "ul") and self._lists:
            self._lists.pop()

    def handle_data(self, data: str) -> None:
        if not self._unsaid:
            words = re.sub(r"\s+", " ", data)
            self._text += words.lstrip() if self._text[-1:] in ("", " ") else words

    def _break_at(self, tag: str) -> None:
        if tag == "br":
            self.handle_data(" ")
        if not BREAKS.fullmatch(tag):
            return
        if text := self._text.strip():
            if self._cells:
                self._cells[-1] = self._cells[-1][0], f"{self._cells[-1][1]} {text}".strip()
            else:
                kind, level, marker = self._shape
                self.blocks.append(Block(kind, text, None, level, marker, tuple(self._links)))
            self._shape = "paragraph", 1, ""
        self._text, self._links, self._open_link = "", [], None
        if tag in ("tr", "table"):
            self._end_row()
        if tag == "table":
            self._columns = []

    def _end_row(self) -> None:
        cells = [text for _, text in self._cells]
        if cells and all(tag == "th" for tag, _ in self._cells):
            self._columns = cells
        elif any(cells):
            columns, cells = map(list, zip(*zip_longest(self._columns, cells, fillvalue=""), strict=True))
            self.blocks.append(Block("row", row_text(columns, cells)))
        self._cells = []
