"""Drops the menus that no tag or name gives away: lines of nothing but links within the site."""

import re
from collections.abc import Callable
from itertools import groupby, pairwise

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.web.furniture import letters

WAYFINDING = re.compile(
    r"(?i)\W*((go |return )?(back )?to (the )?top|top\W*$|back\b|next\b|prev(ious)?\b|forward to|skip to|jump to"
    r"|edit (this|on)|print\b|share\b|tweet|home\W*$)|[|<«←‹]"
)
DOWNLOAD = re.compile(r"(?i)^(mailto|tel):|\.(pdf|zip|docx?|xlsx?|exe|dmg|msi|apk|bin)($|[?#])")
TRAIL_MARKS = {">", ">>", "->", "»", "›", "/"}
DROPPED = Block("paragraph", "")


def without_link_lists(blocks: list[Block], is_own: Callable[[str], bool]) -> list[Block]:
    kept: list[Block] = []
    for are_links, group in groupby(blocks, lambda block: _is_only_links(block, is_own)):
        run = list(group)
        urls = [link.url for block in run for link in block.links] if are_links else []
        are_questions = len(urls) > 2 and any(block.text.endswith("?") for block in run)
        is_contents = are_questions or (len(urls) > 1 and all(url.startswith("#") for url in urls))
        is_led_in = bool(kept) and kept[-1].kind != "heading" and kept[-1].text.endswith(":")
        are_steps = len(run) < 10 and any(block.marker[:1].isdigit() for block in run)
        if is_contents or (len(urls) > 2 and not is_led_in and not are_steps):
            if kept and kept[-1].kind != "heading" and len(kept[-1].text) < 25 and kept[-1].text[-1] not in ".!?":
                kept.pop()  # "On this page"
            kept.append(DROPPED)
        else:
            kept += [DROPPED if _is_wayfinding(block) else block for block in run]
    return _without_emptied_headings(kept)


def _is_only_links(block: Block, is_own: Callable[[str], bool]) -> bool:
    own = [link for link in block.links if is_own(link.url) and not DOWNLOAD.search(link.url)]
    if not own or block.kind == "heading":
        return False
    outside = len(letters(block.text)) - sum(len(letters(block.text[start:end])) for start, end, _ in own)
    return outside <= 0.1 * len(block.text) and (block.kind != "row" or not outside)


def _is_wayfinding(block: Block) -> bool:
    if block.kind != "paragraph" or not block.links:
        return False
    linked = sum(end - start for start, end, _ in block.links)
    marks = [block.text[a.end : b.start].strip() for a, b in pairwise(block.links)]
    is_trail = bool(marks) and block.links[0].start == 0 and set(marks) <= TRAIL_MARKS and block.text[-1] != "."
    return is_trail or (linked > 0.9 * len(block.text) and bool(WAYFINDING.match(block.text)))


def _without_emptied_headings(blocks: list[Block]) -> list[Block]:
    """A heading over nothing but dropped links goes with them."""
    kept: list[Block] = []
    following: Block | None = None
    emptied = False
    for block in reversed(blocks):
        ends = following is None or (following.kind == "heading" and following.level <= block.level)
        if block is DROPPED or (emptied and block.kind == "heading" and ends):
            emptied = True
        else:
            kept.append(following := block)
            emptied = False
    return kept[::-1]
