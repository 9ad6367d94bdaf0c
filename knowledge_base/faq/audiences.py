"""Whom a spreadsheet's row is for, by the columns that say so."""

import re
from collections.abc import Iterable

from knowledge_base.faq.entries import Audience, BadEntry

# Matched against a column's bare name.
NAMED = r"audience|visibility|status"
# For a column of yes and no: the audience if no, and if yes.
FLAGS: dict[str, tuple[Audience, Audience]] = {
    r"(is)?(published|public|active|enabled|visible)": ("draft", "public"),
    r"(is)?(draft|unpublished|inactive|disabled|archived|deleted)": ("public", "draft"),
    r"(is)?((internal|private)(use)?(only)?|(staff|agents?)only|confidential|hidden)": ("public", "staff"),
}
COLUMNS = "|".join([NAMED, *FLAGS])
AUDIENCES: dict[str, Audience] = {
    **dict.fromkeys(["public", "published", "live", "active", "approved", "visible", "everyone", "all"], "public"),
    **dict.fromkeys(["draft", "unpublished", "inactive", "archived", "hidden"], "draft"),
    **dict.fromkeys(["staff", "staffonly", "internal", "private", "agents"], "staff"),
}
NARROWEST_FIRST: tuple[Audience, ...] = ("draft", "staff", "public")
TRUTHS = dict.fromkeys(["yes", "y", "true", "1", "x"], True) | dict.fromkeys(["no", "n", "false", "0"], False)


def audience_of(cells: Iterable[tuple[str, str]]) -> Audience | None:
    """Takes each column's name and cell. The narrowest holds, so that nothing becomes public by mistake."""
    found = {_audience_in(bare(column), cell.strip()) for column, cell in cells}
    return next((audience for audience in NARROWEST_FIRST if audience in found), None)


def truth(cell: str) -> bool:
    if cell and cell.casefold() not in TRUTHS:
        raise BadEntry(f"'{cell[:40]}' stands where yes or no is expected.")
    return TRUTHS.get(cell.casefold(), False)


def bare(text: str) -> str:
    """In lower case, without spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


def _audience_in(column: str, cell: str) -> Audience | None:
    if cell and re.fullmatch(NAMED, column):
        if bare(cell) not in AUDIENCES:
            raise BadEntry(f"'{cell[:40]}' is not an audience. Write public, draft or staff.")
        return AUDIENCES[bare(cell)]
    flagged = next((pair[truth(cell)] for names, pair in FLAGS.items() if re.fullmatch(names, column)), None)
    # An empty cell may hide an entry, but never publishes one.
    return flagged if cell or flagged != "public" else None
