"""Reads HTML elements as headings, paragraphs, lists, rows and code."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from knowledge_base.documents.blocks import Block, end_of_section
from knowledge_base.documents.prose import WEB_ADDRESS, Prose, as_item, joined
from knowledge_base.documents.tables import Cell, Grid, table_blocks

# Struck-out text no longer holds.
UNSAID = re.compile(
    r"del|s|strike|script|style|head|title|template|svg|iframe|object|video|audio|canvas|select|textarea"
)
BREAKS = re.compile(
    r"p|div|li|dt|dd|blockquote|section|article|main|aside|header|footer|nav|address|center|figure|figcaption|caption"
    r"|form|fieldset|legend|summary|hr|td|th|tr"
)
HEADING = re.compile(r"h[1-6]")
BOLD_STYLE = re.compile(r"font-weight:\s*(bold|[6-9]00)")
TABLE_PART = re.compile(r"\s*<(t[dhr]|thead|tbody)\b", re.IGNORECASE)
# What opens on a click ranks below any heading around it, and above any within it.
PANEL_LEVEL = 8
WIDEST_SPAN = 100

Children = Iterator[LexborNode]


class _Style(NamedTuple):
    url: str = ""
    bold: bool = False
    raised: bool = False


def read_fragment(markup: str) -> list[Block]:
    # Outside a table, a browser would ignore the tags of rows and run their cells together.
    page = LexborHTMLParser(f"<table>{markup}" if TABLE_PART.match(markup) else markup)
    return with_web_links(read_element(page.body), base="") if page.body else []


def read_element(root: LexborNode) -> list[Block]:
    """Links keep their addresses as written."""
    reader = _Reader()
    # A stack rather than recursion, as unclosed tags nest without limit.
    stack: list[Children] = [iter([root])]
    while stack:
        if (node := next(stack[-1], None)) is None:
            stack.pop()
        elif node.is_text_node:
            reader.say(node.text_content or "")
        elif node.is_element_node:
            stack.append(reader.visit(node))
    reader.end_block()
    return reader.blocks


def with_web_links(blocks: list[Block], base: str) -> list[Block]:
    """Where a link does not lead to a web or mail address, only its words are kept."""
    result = []
    for block in blocks:
        links = tuple(link._replace(url=url) for link in block.links if (url := web_address(link.url, base)))
        result.append(replace(block, links=links) if block.links else block)
    return result


def web_address(href: str, base: str) -> str:
    try:
        url = urlsplit(urljoin(base, href)).geturl().replace(" ", "%20")
    except ValueError:
        return ""
    return url if WEB_ADDRESS.match(url) else ""


def _children(node: LexborNode) -> Children:
    return iter(node.iter(include_text=True))


def _number(node: LexborNode, attribute: str, default: int) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if re.fullmatch(r"[0-9]{1,6}", value) else default


class _Reader:
    """Each method that reads an element yields its children, and goes on once they have been read."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._prose, self._style = Prose(), _Style()
        self._anchor = ""  # The last id met since any text.
        self._outer_level = 0
        self._list_depth, self._marker = 0, ""

    def say(self, words: str) -> None:
        self._prose.add(words, *self._style)
        if words.strip():
            self._anchor = ""

    def end_block(self) -> None:
        if lines := self._prose.take():
            self.blocks += as_item(lines, self._list_depth, self._marker) if self._list_depth else lines
            self._marker = ""

    def visit(self, node: LexborNode) -> Children:
        tag, attributes = node.tag or "", node.attributes
        look = (attributes.get("style") or "").lower()
        if UNSAID.fullmatch(tag) or "line-through" in look:
            return
        self._anchor = attributes.get("id") or (tag == "a" and attributes.get("name")) or self._anchor
        outer = self._style
        self._style = _Style(
            (tag == "a" and (attributes.get("href") or "").strip()) or outer.url,
            outer.bold or tag in ("b", "strong", "button") or bool(BOLD_STYLE.search(look)),
            outer.raised or tag == "sup",
        )
        if tag == "br":
            self._prose.end_line()
        elif content := self._structure(node, tag, attributes.get("role")):
            self.end_block()
            yield from content
            self.end_block()
        else:
            yield from _children(node)
        self._style = outer

    def _structure(self, node: LexborNode, tag: str, role: str | None) -> Children | None:
        """How to read an element that starts a block of its own."""
        if HEADING.fullmatch(tag) or role == "heading":
            return self._heading(node, _number(node, "aria-level", 2) if role == "heading" else int(tag[1]))
        if tag == "details" or role == "tabpanel":
            return self._panel(node)
        if tag == "table" and role not in ("presentation", "none"):
            return self._table(node)
        if read := {"ul": self._list, "ol": self._list, "dl": self._definitions, "pre": self._code}.get(tag):
            return read(node)
        return _children(node) if BREAKS.fullmatch(tag) else None

    def _apart(self, nodes: Children, into: list[Block]) -> Children:
        """Reads the nodes into a list of their own."""
        outer = self.blocks, self._list_depth, self._marker
        self.blocks, self._list_depth = into, 0
        yield from nodes
        self.end_block()
        self.blocks, self._list_depth, self._marker = outer

    def _heading(self, node: LexborNode, rank: int) -> Children:
        inner = None if node.id else node.css_first("[id], a[name]")
        anchor = (inner and (inner.id or inner.attributes.get("name"))) or self._anchor
        lines: list[Block] = []
        yield from self._apart(_children(node), lines)
        if (title := joined(lines)).text:
            self.blocks.append(replace(title, kind="heading", level=self._outer_level + rank, anchor=anchor))

    def _panel(self, node: LexborNode) -> Children:
        summary = next((child for child in node.iter() if child.tag == "summary"), None)
        level = self._outer_level + PANEL_LEVEL
        if summary:
            yield from self._heading(summary, PANEL_LEVEL)
        elif label := " ".join((node.attributes.get("aria-label") or "").split()):
            self.blocks.append(Block("heading", label, level=level, anchor=self._anchor))
        self._outer_level += PANEL_LEVEL
        yield from self._apart((child for child in _children(node) if child.tag != "summary"), self.blocks)
        self._outer_level -= PANEL_LEVEL
        self.blocks.append(end_of_section(level))

    def _list(self, node: LexborNode) -> Children:
        number = _number(node, "start", 1)
        self._list_depth += 1
        for child in _children(node):
            if child.tag == "li":
                self.end_block()
                number = _number(child, "value", number)
                self._marker = f"{number}." if node.tag == "ol" else "-"
                number += 1
            yield child
        self.end_block()
        self._list_depth -= 1

    def _definitions(self, node: LexborNode) -> Children:
        entries: list[tuple[list[Block], list[Block], str]] = []
        for child in _children(node):
            is_group = child.tag == "div" and any(inner.tag in ("dt", "dd") for inner in child.iter())
            for part in _children(child) if is_group else [child]:
                if not entries or (part.tag == "dt" and entries[-1][1]):
                    entries.append(([], [], ""))
                terms, meaning, anchor = entries[-1]
                entries[-1] = terms, meaning, anchor or (part.tag == "dt" and part.id) or ""
                yield from self._apart(iter([part]), terms if part.tag == "dt" else meaning)
        level = self._outer_level + PANEL_LEVEL
        for terms, meaning, anchor in entries:
            term = joined(terms, ", ")
            if not (term.text and meaning):
                self.blocks += terms + meaning
            elif len(meaning) == 1 and len(meaning[0].text) <= 200 and not term.text.endswith("?"):
                self.blocks.append(replace(joined([term, *meaning], ": "), kind="row"))
            else:
                self.blocks += [
                    Block("heading", term.text, level=level, anchor=anchor),
                    *meaning,
                    end_of_section(level),
                ]

    def _code(self, node: LexborNode) -> Children:
        for line_break in node.css("br"):
            line_break.replace_with("\n")
        if code := node.text().strip():
            self.blocks.append(Block("code", code))
        yield from ()

    def _table(self, node: LexborNode) -> Children:
        yield from (child for child in node.iter() if child.tag == "caption")
        rows = [(group.tag, row) for group in node.iter() for row in group.iter() if row.tag == "tr"]
        places: list[dict[int, Cell]] = [{} for _ in rows]
        for at, (group, row) in enumerate(rows):
            column = 0
            for source in (child for child in row.iter() if child.tag in ("td", "th")):
                blocks: list[Block] = []
                yield from self._apart(iter([source]), blocks)
                cell = Cell(blocks or (_icon(source) if len(rows) > 1 else []), source.tag == "th" or group == "thead")
                while column in places[at]:
                    column += 1
                covered = range(column, column + min(_number(source, "colspan", 1) or 1, WIDEST_SPAN))
                for below in places[at : at + (_number(source, "rowspan", 1) or len(rows))]:
                    below.update(dict.fromkeys(covered, cell))
        grid: Grid = [[row.get(at) or Cell([]) for at in range(max(row, default=-1) + 1)] for row in places]
        self.blocks += table_blocks(grid)


def _icon(cell: LexborNode) -> list[Block]:
    """A comparison table says yes and no with pictures."""
    icon = cell.css_first("img[alt], [aria-label]")
    words = (icon.attributes.get("alt") or icon.attributes.get("aria-label") or "").split() if icon else []
    return [Block("paragraph", " ".join(words))] if 0 < len(words) <= 3 else []
