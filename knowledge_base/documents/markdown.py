"""Markdown, with tables, front matter and the odd HTML tag."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.front_matter import front_matter_plugin

from knowledge_base.documents.blocks import Block, Link, row_text
from knowledge_base.documents.html import UNSAID_TAGS, WEB_ADDRESS, read_html
from knowledge_base.documents.text import decoded

PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).use(front_matter_plugin)
FRONT_MATTER = re.compile(r"---+\s+(?:#.*\n)*[\w\"'-]+:(?:\s|$)")
TITLE = re.compile(r"^title:[ \t]*[\"']?(.+?)[\"']?[ \t]*$", re.MULTILINE)
# A site generator would have filled these in; left as they are, they would stop the link from parsing.
TEMPLATED_ADDRESS = re.compile(r"\]\([^()\n]{0,200}\{[{%][^()\n]{0,200}\)")
# Anything else in angle brackets is a placeholder, as in "type <order number>".
KNOWN_TAG = re.compile(r"<!--|</?(?:a|b|br|code|div|em|font|i|img|kbd|mark|p|small|span|strong|su[bp]|u)\b", re.I)
STRUCK = re.compile(rf"<(/?)(?:{'|'.join(UNSAID_TAGS)})\b", re.IGNORECASE)


def read_markdown(content: bytes) -> list[Block]:
    text = TEMPLATED_ADDRESS.sub("]()", decoded(content))
    # Unless a "key:" follows it, an opening "---" is a rule, and what comes after is not front matter.
    tree = SyntaxTreeNode(PARSER.parse(text if FRONT_MATTER.match(text) else f"\n{text}"))
    return [block for node in tree.children for block in _blocks(node, depth=0) if block.text]


def _blocks(node: SyntaxTreeNode, depth: int) -> Iterator[Block]:
    match node.type:
        case "front_matter" if title := TITLE.search(node.content):
            yield Block("heading", title[1], level=0)
        case "heading":
            yield Block("heading", _inline(node)[0], level=int(node.tag[1]))
        case "paragraph":
            text, links = _inline(node)
            yield Block("paragraph", text, links=links)
        case "fence" | "code_block":
            yield Block("code", node.content.strip())
        case "html_block":
            yield from read_html(node.content)
        case "bullet_list" | "ordered_list":
            yield from _items(node, depth + 1)
        case "table":
            yield from _rows(node)
        case _:
            for child in node.children:
                yield from _blocks(child, depth)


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
    for row in rows:
        cells = [text for text, _ in row]
        links = []
        for count, (text, own) in enumerate(row, 1):
            shift = len(row_text(columns[:count], cells[:count])) - len(text) if own else 0
            links += [Link(link.start + shift, link.end + shift, link.url) for link in own]
        yield Block("row", row_text(columns, cells), links=tuple(links))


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
