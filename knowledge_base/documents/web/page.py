"""A whole web page, read for its own content."""

from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_body_declared_encoding

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.prose import with_implied_structure
from knowledge_base.documents.text import ENCODINGS, decoded
from knowledge_base.documents.web.furniture import content_of
from knowledge_base.documents.web.link_lists import without_link_lists
from knowledge_base.documents.web.markup import read_element, web_address, with_web_links


def read_page(content: bytes) -> list[Block]:
    is_unusual = html_body_declared_encoding(content) not in (None, *ENCODINGS)
    page = LexborHTMLParser(decoded(content, names_its_encoding=is_unusual))
    if page.body is None:
        return []
    stated = page.css_first("base[href]")
    base = web_address(stated.attributes["href"] or "", "") if stated else ""

    def is_own(href: str) -> bool:
        url = web_address(href, base)
        return not url or urlsplit(url).netloc == urlsplit(base).netloc

    body = content_of(page.body)
    # Some themes put the article's title in a banner above the main element.
    title = next((text for node in page.css("h1") + page.css("head > title") if (text := node.text().split())), [])
    blocks = without_link_lists(read_element(body), is_own)
    blocks = with_implied_structure(with_web_links(blocks, base))
    if title and any(block.text for block in blocks) and not body.css_first("h1"):
        blocks.insert(0, Block("heading", " ".join(title), level=0))
    return blocks
