"""Markdown, with tables, front matter and the odd HTML tag."""

import re
from collections.abc import Iterator
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.admon import admon_plugin

from knowledge_base.documents.blocks import Block, Link, end_of_section
from knowledge_base.documents.prose import WEB_ADDRESS
from knowledge_base.documents.tables import row_block
from knowledge_base.documents.templates import GAP, split_front_matter, without_tags
from knowledge_base.documents.text import decoded
from knowledge_base.documents.web.markup import PANEL_LEVEL, read_fragment

PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).use(admon_plugin)
HEADING_ID = re.compile(r"(.*?)(?: ?\{ ?#([\w-]+) ?\})?")
# Anything else in angle brackets is a placeholder, as in "type <order number>".
KNOWN_TAG = re.compile(r"<!--|</?(?:a|b|br|code|div|em|font|i|img|kbd|mark|p|small|span|strong|su[bp]|u)\b", re.I)
# As YAML spells them. A comment may follow.
YES, NO = (re.compile(rf"[\"']?(?:{words})\b", re.IGNORECASE) for words in ("true|yes|on|1", "false|no|off|0"))
STRUCK = re.compile(r"<(/?)(?:del|s|strike|script|style)\b", re.IGNORECASE)


def read_markdown(content: bytes) -> list[Block]:
    fields, text = split_front_matter(re.sub(r"\r\n?", "\n", decoded(content)))
    if YES.match(fields.get("draft", "")) or NO.match(fields.get("published", "")):
        return [Block("unread", "The file's front matter marks it as a draft. Take that line out to use it.")]
    text, unknown = without_tags(text, fields)
    blocks = [Block("heading", fields["title"], level=0)] if "title" in fields else []
    blocks += [block for block in markdown_blocks(text) if block.text != GAP]
    if unknown:
        advice = "Upload the published page instead."
        blocks.append(Block("unread", f"Text that comes from {', '.join(unknown[:3])} is missing. {advice}"))
    return blocks


def markdown_blocks(text: str) -> list[Block]:
    return [
        block for block in _children(SyntaxTreeNode(PARSER.parse(text)), 0) if block.text or block.kind == "heading"
    ]


def _children(parent: SyntaxTreeNode, depth: int) -> Iterator[Block]:
    for is_html, nodes in groupby(parent.children, lambda node: node.type == "html_block"):
        if is_html:  # An empty line ends Markdown's block, but not the HTML element.
            yield from _html("".join(node.content for node in nodes))
        else:
            yield from (block for node in nodes for block in _blocks(node, depth))


def _html(markup: str) -> list[Block]:
    """A <details> element may have Markdown between its tags."""
    blocks = read_fragment(markup)
    opened, closed = markup.lower().rfind("<details"), markup.lower().rfind("</details")
    if opened > closed:
        return blocks[:-1]
    return [*blocks, end_of_section(PANEL_LEVEL)] if opened < closed else blocks


def _blocks(node: SyntaxTreeNode, depth: int) -> Iterator[Block]:
    match node.type:
        case "heading" if (title := HEADING_ID.fullmatch(_inline(node)[0])) and title[1]:
            yield Block("heading", title[1], level=int(node.tag[1]), anchor=title[2] or "")
        case "admonition_title":
            yield Block("paragraph", f"{_inline(node)[0].rstrip(':')}:")
        case "paragraph":
            text, links = _inline(node)
            yield Block("paragraph", text, links=links)
        case "fence" | "code_block":
            yield Block("code", node.content.strip())
        case "html_block":
            yield from _html(node.content)
        case "bullet_list" | "ordered_list":
            yield from _items(node, depth + 1)
        case "table":
            yield from _rows(node)
        case _:
            yield from _children(node, depth)


def _items(listing: SyntaxTreeNode, depth: int) -> Iterator[Block]:
    for number, item in enumerate(listing.children, int(listing.attrs.get("start", 1))):
        marker = f"{number}." if listing.type == "ordered_list" else "-"
        for child in item.children:
            if child.type == "paragraph":
                text, links = _inline(child)
                yield Block("item", text, level=depth, marker=marker, links=links)
                marker = ""  # Further paragraphs carry the same item on.
            else:
                yield from _blocks(child, depth)


def _rows(table: SyntaxTreeNode) -> Iterator[Block]:
    header, *rows = ([_inline(cell) for cell in row.children] for part in table.children for row in part.children)
    columns = [text for text, _ in header]
    return (row_block(columns, row) for row in rows)


def _inline(parent: SyntaxTreeNode) -> tuple[str, tuple[Link, ...]]:
    text, links, struck = "", [], False

    def add(node: SyntaxTreeNode) -> None:
        nonlocal text, struck
        start = len(text)
        if tag := node.type == "html_inline" and STRUCK.match(node.content):
            struck = not tag[1]
        if tag or struck or node.type in ("image", "s"):  # Struck-out text no longer holds.
            return
        words = re.sub(r"\s+", " ", _own_text(node))
        text += words.lstrip() if text[-1:] in ("", " ") else words
        for child in node.children:
            add(child)
        if node.type == "link" and WEB_ADDRESS.match(url := str(node.attrs["href"])) and text[start:].strip():
            links.append(Link(start, len(text.rstrip()), url))

    add(parent)
    return text.rstrip(), tuple(links)


def _own_text(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text" | "code_inline":
            return node.content
        case "softbreak" | "hardbreak":
            return " "
        case "html_inline" if not KNOWN_TAG.match(node.content):
            return node.content
        case "html_inline" if node.content.lower().startswith("<br"):
            return " "
    return ""
