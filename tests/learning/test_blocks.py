from knowledge_base.documents.blocks import Block as Text
from knowledge_base.documents.passages import Passage
from knowledge_base.documents.sections import build_sections
from knowledge_base.search.blocks import Block, allowed_parts


def parts(heading, text, quote):
    (section,) = build_sections([Text("heading", heading, level=1), Text("paragraph", text)])
    passage, block = Passage(section, 0, len(section.units)), Block(1, "a.md", "Returns", quote, "ada", 0)
    return [(part.text, part.section.text.strip()) for _, part in allowed_parts(passage, [block])]


def test_a_section_is_cut_at_a_block_so_that_no_context_reaches_it():
    assert parts("Returns", "Pack it. It is FREE! Post it.", "It is free.") == [("Pack it.",) * 2, ("Post it.",) * 2]


def test_under_another_heading_only_a_long_quote_that_stands_whole_is_blocked():
    long = "Returns are free within thirty days."
    assert len(parts("Repairs", "It is free.", "It is free.")) == 1
    assert len(parts("Repairs", long, f"{long} Pack it.")) == 1
    assert parts("Repairs", long, long) == []
