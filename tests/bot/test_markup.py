import pytest
from markdown_it import MarkdownIt

from bot.markup import as_markdown
from knowledge_base.documents.blocks import Block, Link
from knowledge_base.documents.sections import build_sections


def written(*blocks):
    (section,) = build_sections(blocks)
    return as_markdown(section, range(len(section.units)))


@pytest.mark.parametrize(
    "text",
    [
        "Dial *#06# or *1*",
        "<img src=x>",
        "![a](https://example.com) [b](c)",
        "# 1 seller",
        "2024. A good year",
        "- 5 °C",
        "_x_ `y` &amp; C:\\*",
    ],
)
def test_a_documents_text_stays_text(text):
    _, inline, _ = MarkdownIt().parse(written(Block("paragraph", text)))
    assert {child.type for child in inline.children} == {"text"}
    assert "".join(child.content for child in inline.children) == text


def test_a_links_address_cannot_break_out():
    block = Block("paragraph", "Look!here", links=(Link(5, 9, "https://example.com/a b)[x]"),))
    assert written(block) == "Look\\![here](https://example.com/a%20b%29%5Bx%5D)"


def test_nested_lists():
    blocks = Block("paragraph", "Do:"), Block("item", "Open. Wait.", marker="3."), Block("item", "Gently", None, 2, "-")
    assert written(*blocks) == "Do:\n\n3. Open. Wait.\n    - Gently"
