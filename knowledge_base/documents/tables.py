"""Turns a grid of cells into rows that can be understood alone, each with its column names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from knowledge_base.documents.blocks import Block, Link, end_of_section
from knowledge_base.documents.prose import could_be_heading, joined

# Words that name a column and are hardly ever a value.
COLUMN_NAME = re.compile(
    r"(?i)(\w+ )?(price|cost|fee|warranty|description|value|details?|meaning|function|action|solution|answer"
    r"|quantity|amount|weight|time|period|specification|definition)( \(.*\))?"
)
AMOUNT = re.compile(r"\W*\d")
UNIT = re.compile(r"[(\[]?(%|°[CF]?|[$€£]|[kcmµ]?[mgWVAJNl]h?|[MkG]Pa|lbs?|in|oz)(/[a-z]{1,3})? ?[²³]?[)\]]?")
# Below any heading that a document has of its own.
GROUP_LEVEL = 1_000

Text = tuple[str, tuple[Link, ...]]


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is one object, at every position that it covers."""

    blocks: list[Block]
    is_header: bool = False
    """The file itself says so."""

    def __post_init__(self) -> None:
        self.blocks = [block for block in self.blocks if block.text or block.kind == "heading"]

    @property
    def text(self) -> str:
        return self.blocks[0].text if len(self.blocks) == 1 else joined(self.blocks).text

    @property
    def stands_out(self) -> bool:
        return self.is_header or all(block.bold or block.kind == "heading" for block in self.blocks)


Grid = list[list[Cell]]


def row_block(columns: Sequence[str], cells: Sequence[Text], page: int | None = None) -> Block:
    """Reads "Model: X200; Warranty: 3 years". Without columns, the first cell names the rest."""
    if not columns and len(cells) > 1:
        label, own = cells[0][0].rstrip(": "), cells[0][1]
        rest = row_block([label, *[""] * (len(cells) - 2)], cells[1:], page)
        kept = [link._replace(end=min(link.end, len(label))) for link in own if link.start < len(label)]
        return replace(rest, links=(*kept, *rest.links))
    text = ""
    links: list[Link] = []
    for column, (cell, own) in zip(columns or [""], cells, strict=True):
        if cell:
            text += "" if not text else " " if text[-1] in ".!?;" else "; "
            text += f"{column}: " if column else ""
            links += [Link(start + len(text), end + len(text), url) for start, end, url in own]
            text += cell
    return Block("row", text, page, links=tuple(links))


def reads_like_header(rows: list[list[str]]) -> bool:
    """Whether the first row names the columns, going by its words alone."""
    names = rows[0]
    if any(not name or AMOUNT.match(name) or name.endswith(".") or len(name) > 40 for name in names[1:]):
        return False
    if len(names) > 2 or COLUMN_NAME.fullmatch(names[1]):
        return True
    # "Colour | Black" above "Weight | 2 kg" is no header, so both columns must differ from what is below.
    has_digits = [[bool(re.search(r"\d", cell)) for cell in row] for row in rows]
    return not any(has_digits[0]) and all(map(all, has_digits[1:]))


def table_blocks(grid: Grid, may_be_layout: bool = True) -> list[Block]:
    rows = _trimmed(grid)
    if all(len(filled(row)) < 2 for row in rows) or (may_be_layout and _is_layout(rows)):
        return [block for cell in filled([cell for row in rows for cell in row]) for block in cell.blocks]
    blocks = list(_rows(rows))
    return blocks + [end_of_section(GROUP_LEVEL)] * any(block.kind == "heading" for block in blocks)


def filled(cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in dict.fromkeys(cells) if cell.blocks]


def _trimmed(grid: Grid) -> Grid:
    used = sorted({at for row in grid for at, cell in enumerate(row) if cell.blocks})
    return [[row[at] if at < len(row) else Cell([]) for at in used] for row in grid if filled(row)]


def _is_layout(rows: Grid) -> bool:
    """The table only places text on the page."""
    if len(rows) > 1 and all(cell.is_header for cell in filled(rows[0])):
        return False
    long = [cell.blocks for row in rows for cell in row if len(cell.blocks) > 1]
    if long and len(rows) == 1:
        return True
    return any(len(blocks) > 20 or any(block.kind == "heading" for block in blocks) for blocks in long)


def _rows(rows: Grid) -> Iterator[Block]:
    columns: list[str] = []
    at, started = 0, False
    while at < len(rows):
        row, cells = rows[at], filled(rows[at])
        if len(cells) == 1 and (row[0] is row[-1] or (row[0].blocks and (row[0].stands_out or not started))):
            yield from _across(cells[0], names_group=started)
        elif tiers := _header_rows(rows[at : at + 30], first=not started):
            columns = [_name(tier) for tier in zip(*rows[at : at + tiers], strict=True)]
            at, started = at + tiers - 1, True
        else:
            started = True
            if not columns or [cell.text.rstrip(": ") for cell in row] != columns:  # Repeated for each page.
                yield row_block(columns, [_flat(cell) for cell in (row if columns else cells)])
        at += 1


def _across(cell: Cell, names_group: bool) -> list[Block]:
    """A title, a remark, or the name of the rows below it, such as "Europe"."""
    if names_group and len(cell.blocks) == 1 and could_be_heading(cell.text):
        return [Block("heading", cell.text, level=GROUP_LEVEL)]
    return [replace(block, bold=False) for block in cell.blocks]


def _flat(cell: Cell) -> Text:
    block = cell.blocks[0] if len(cell.blocks) == 1 else joined(cell.blocks, "; ")
    return block.text.replace("\n", " "), block.links


def _name(tiers: Sequence[Cell]) -> str:
    *names, last = [cell.text for cell in filled(tiers) if cell.text.strip("-–")] or [""]
    is_unit = names and UNIT.fullmatch(last)
    return " ".join([*names, f"({last.strip('()[]')})" if is_unit else last]).rstrip(": ")


def _header_rows(rows: Grid, first: bool) -> int:
    """How many of these rows, from the top, name the columns."""
    if len(rows) < 2:
        return 0
    if not first:  # A second table in the same grid. A row in bold may as well be a total or an offer.
        is_marked = all(cell.is_header for cell in filled(rows[0]))
        return int(is_marked and not all(cell.is_header for cell in filled(rows[1])))
    marked = next((at for at, row in enumerate(rows) if not all(cell.is_header for cell in filled(row))), 0)
    tiers = sum(len(filled(row)) > 1 for row in rows[:marked]) or int(_looks_like_header(rows))
    if tiers == 1 and len(rows) > 2 and (_has_second_tier(rows) or _gives_units(rows[1], rows[2])):
        return 2
    return tiers


def _looks_like_header(rows: Grid) -> bool:
    body = [row for row in rows[1:] if len(filled(row)) > 1 and row[0].blocks] or rows[1:]
    if all(cell.stands_out for cell in filled(rows[0])) and not all(cell.stands_out for cell in filled(body[0])):
        return True
    if rows[0][0].blocks and rows[0][0].stands_out and not filled(rows[0])[-1].stands_out:
        return False  # The names run down the side.
    texts = [[cell.text for cell in row] for row in (rows[0], *body)]
    return not texts[0][0] or reads_like_header(texts) or any(map(_names_amounts, zip(*texts, strict=True)))


def _names_amounts(column: tuple[str, ...]) -> bool:
    """Words stand above figures that are all of one kind, as "Days" above "3" and "5"."""
    name, *values = column
    kinds = {re.sub(r"[\d\s.,–-]+|s$", "", value) if AMOUNT.match(value) else None for value in values if value}
    return bool(name) and not re.search(r"\d", name) and len(values) > 1 and len(kinds) == 1 and None not in kinds


def _has_second_tier(rows: Grid) -> bool:
    """A name spans several columns, and the row below tells them apart."""
    spans = any(left is right and left.blocks for left, right in zip(rows[0], rows[0][1:], strict=False))
    has_amounts = [any(AMOUNT.match(cell.text) for cell in row) for row in rows[1:3]]
    return spans and (rows[1][0] is rows[0][0] or not rows[1][0].blocks or has_amounts == [False, True])


def _gives_units(row: list[Cell], below: list[Cell]) -> bool:
    pairs = [(cell.text, value.text) for cell, value in zip(row[1:], below[1:], strict=True)]
    are_units = all(UNIT.fullmatch(unit) and AMOUNT.match(value or "0") for unit, value in pairs if unit.strip("-–"))
    return are_units and any(unit.strip("-–") for unit, _ in pairs) and not row[0].text.strip("-–")
