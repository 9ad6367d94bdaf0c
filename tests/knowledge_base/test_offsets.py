"""Seeded properties of the offsets by which passages, links and the reader's answers point into their text."""

from itertools import pairwise

import numpy as np
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from bot.reader.decoding import decode
from bot.reader.features import LONGEST_SPAN, Windowing
from knowledge_base.documents.blocks import Block, Link
from knowledge_base.documents.markdown import markdown_blocks
from knowledge_base.documents.passages import split_passages
from knowledge_base.documents.sections import build_sections

SHORT_RUN = settings(max_examples=60, database=None, deadline=None, suppress_health_check=list(HealthCheck))
AWKWARD = [
    "Yes.",
    "No!",
    "Dr.",
    "e.g.",
    "3.",
    "Why?",
    "this:",
    '"Go."',
    "(A.)",
    "é",
    "e\u0301",
    "🚲",
    "日本語。",
    "ﬁ",
    "İ",
]
letters = st.characters(categories=["L", "M", "N", "P", "S"])
words = st.sampled_from([*AWKWARD, "The", "battery", "x" * 450]) | st.text(letters, min_size=1, max_size=6)
# Repeated, so that a small draw can outgrow a unit, a passage, a section or a window.
lines = st.builds(
    lambda some, times: " ".join(some * times),
    st.lists(words, min_size=1, max_size=8),
    st.sampled_from([1, 1, 1, 3, 40, 210]),
)


@st.composite
def blocks(draw):
    """A link's address is its own text, so that it can be checked wherever it ends up."""
    kind, text = draw(st.sampled_from(["paragraph", "item", "row", "code"])), draw(lines)
    start = draw(st.sampled_from([0, *(at + 1 for at, each in enumerate(text) if each == " ")]))
    label = " ".join(text[start:].split(" ")[: draw(st.integers(1, 3))])
    marker = draw(st.sampled_from(["-", "12."])) if kind == "item" else ""
    return Block(kind, text, marker=marker, links=(Link(start, start + len(label), label),))


def squeezed(texts):
    return "".join("".join(texts).split())


def check_offsets(section):
    units, passages = section.units, split_passages(section)
    assert (units[0].start, units[-1].end) == (0, len(section.text))
    assert all(one.start < one.end <= other.start for one, other in pairwise(units))
    assert [each.first for each in passages] == [0, *(each.stop for each in passages[:-1])]
    assert passages[-1].stop == len(units)
    assert all(each.text == each.text.strip() != "" and each.text in section.text for each in passages)
    assert squeezed(text for each in passages for text in each.unit_texts) == squeezed([section.text])
    assert all(0 <= link.start <= link.end <= len(section.text) for link in section.links)
    return passages


@seed(1)
@SHORT_RUN
@given(st.lists(blocks(), min_size=1, max_size=4))
def test_passages_hold_every_character_once_and_links_keep_their_words(document):
    sections = build_sections(document)
    passages = [passage for section in sections for passage in check_offsets(section)]
    assert squeezed(each.text for each in passages) == squeezed(each.marker + each.text for each in document)
    assert all(section.text[start:end] == url for section in sections for start, end, url in section.links)
    if len(sections) == 1:
        assert len(sections[0].links) == len(document)


MARKUP = [
    "\n",
    "\n\n",
    "\n- ",
    "\n1. ",
    "\n# ",
    "\n> ",
    "\n```\n",
    "\n    ",
    " ",
    " ",
    "  ",
    "\t",
    "\xa0",
    "**",
    "|",
    "<br>",
    "&amp;",
]


@seed(1)
@settings(SHORT_RUN, max_examples=200)
@given(st.lists(st.sampled_from([*MARKUP, "[the portal](https://example.com/)"]) | words, max_size=25))
def test_offsets_survive_any_markdown(pieces):
    for section in build_sections(markdown_blocks("".join(pieces))):
        check_offsets(section)
        portals = [link for link in section.links if link.url == "https://example.com/"]
        assert all(section.text[start:end] == "the portal" for start, end, _ in portals)


def test_the_reader_sees_the_whole_passage_and_points_at_whole_words_in_it(models):
    windowing = Windowing(models.reader._tokenizer)

    @seed(1)
    @settings(SHORT_RUN, max_examples=30)
    @given(lines.map(lambda line: line[:3000]), st.integers(0, 1000))
    def check(passage, scores_seed):
        random, windows = np.random.default_rng(scores_seed), windowing.windows(passage, "Why?", [])
        whole = windowing.whole(passage, "Why?", []).offsets
        kept = [windows[0].offsets, *(each.offsets[LONGEST_SPAN:] for each in windows[1:])]
        assert np.array_equal(np.concatenate(kept), whole)
        for window in (each for each in windows[-2:] if len(each.offsets)):
            size = len(window.offsets)
            reading = decode(passage, window, 5 * random.normal(size=(size, size)), random.normal(size=3))
            assert 0 <= reading.start <= reading.end <= len(passage)
            if reading.start < reading.end:
                edges = [at for at in (reading.start, reading.end) if 0 < at < len(passage)]
                assert not any(passage[at - 1 : at + 1].isalnum() for at in edges)

    check()
