"""A PowerPoint deck as its audience sees it: without hidden slides, the speaker's notes or footers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from knowledge_base.documents.blocks import Block, numbers_text
from knowledge_base.documents.office.cells import shown
from knowledge_base.documents.packages import office_file
from knowledge_base.documents.prose import WEB_ADDRESS, Prose, as_item, could_be_heading, joined, with_implied_structure
from knowledge_base.documents.tables import Cell, Grid, row_block, table_blocks

FOOTERS = ("dt", "ftr", "hdr", "sldNum")
TITLES = ("title", "ctrTitle")


class _Box(NamedTuple):
    """A shape's text and where it stands. Each extent is (across, down)."""

    blocks: list[Block]
    order: int
    starts: tuple[int, int]
    ends: tuple[int, int]


def read_slides(content: bytes) -> list[Block]:
    blocks: list[Block] = []
    unread = []
    with office_file(content, "PowerPoint", ".pptx") as file:
        for number, slide in enumerate(Presentation(file).slides, 1):
            if slide.element.get("show") in ("0", "false"):
                continue
            own = _slide(slide, is_first=not blocks)
            blocks += [replace(block, page=number) for block in own]
            if slide.element.xpath(".//p:pic") and not any(block.text for block in own):
                unread.append(number)
    note = f"Only pictures, which are not read, are on {numbers_text('slide', unread)}." if unread else ""
    return blocks + [Block("unread", note)] * bool(note)


def _slide(slide: Any, is_first: bool) -> list[Block]:
    titles = [shape for shape in slide.shapes if _role(shape) in TITLES]
    title = joined(block for shape in titles for block in _shape(shape, slide))
    body = _in_order([shape for shape in slide.shapes if _role(shape) not in TITLES], slide)
    if not title.text and len(body) > 1 and body[0].kind == "paragraph" and could_be_heading(body[0].text):
        title = body.pop(0)
    names_deck = is_first and any(_role(shape) == "ctrTitle" for shape in titles)
    return with_implied_structure([replace(title, kind="heading", level=0 if names_deck else 1), *body])


def _role(shape: Any) -> str | None:
    return shape.element.ph.get("type", "body") if shape.is_placeholder else None


def _in_order(shapes: list[Any], slide: Any) -> list[Block]:
    """By rows or by columns, whichever is nearer to the order in which the author added the shapes."""
    boxes: list[_Box] = []
    for shape in shapes:
        if blocks := _shape(shape, slide):
            left, top = shape.left or 0, shape.top or 0
            boxes.append(_Box(blocks, len(boxes), (left, top), (left + (shape.width or 0), top + (shape.height or 0))))
    readings = _cut(boxes, axis=1), _cut(boxes, axis=0)
    best = min(readings, key=lambda reading: sum(b.order != a.order + 1 for a, b in pairwise(reading)))
    return [block for box in best for block in box.blocks]


def _cut(boxes: list[_Box], axis: int) -> list[_Box]:
    """Parts the boxes at the gaps along this axis, or failing that along the other."""
    for along in (axis, 1 - axis):
        groups: list[list[_Box]] = []
        reach = 0.0
        for box in sorted(boxes, key=lambda box: box.starts[along]):
            if not groups or box.starts[along] >= reach:
                groups.append([])
            groups[-1].append(box)
            reach = max(reach, 0.9 * box.ends[along] + 0.1 * box.starts[along])  # Frames overlap a little.
        if len(groups) > 1:
            return [box for group in groups for box in _cut(group, axis)]
    return sorted(boxes, key=lambda box: box.starts[::-1])


def _shape(shape: Any, slide: Any) -> list[Block]:
    if _role(shape) in FOOTERS or shape.element.xpath("./*/p:cNvPr[@hidden='1' or @hidden='true']"):
        return []
    if hasattr(shape, "shapes"):
        return _in_order(list(shape.shapes), slide)
    if getattr(shape, "has_table", False):
        return table_blocks(_grid(shape.table, slide), may_be_layout=False)
    if getattr(shape, "has_chart", False):
        return list(_chart(shape.chart, slide))
    if shape.has_text_frame:
        return _text(shape.text_frame.paragraphs[0]._p.getparent(), slide, _list_styles(shape, slide))
    # SmartArt keeps its words in a part of their own.
    diagrams = [slide.part.related_part(name) for name in shape.element.xpath(".//@r:dm")]
    return [block for part in diagrams for block in _text(parse_xml(part.blob), slide, [])]


def _list_styles(shape: Any, slide: Any) -> list[Any]:
    """Where a paragraph's bullet may come from, nearest first."""
    styles = shape.element.xpath("p:txBody/a:lstStyle")
    if shape.is_placeholder:
        layout = slide.slide_layout
        if (inherited := layout.placeholders.get(idx=shape.placeholder_format.idx)) is not None:
            styles += inherited.element.xpath("p:txBody/a:lstStyle")
        if _role(shape) in ("body", "obj"):
            path = ".//p:sp[.//p:ph/@type='body']//a:lstStyle | p:txStyles/p:bodyStyle"
            styles += layout.slide_master.element.xpath(path)
    return list(styles)


def _text(body: Any, slide: Any, list_styles: list[Any]) -> list[Block]:
    blocks: list[Block] = []
    counts: dict[int, int] = {}
    for paragraph in body.iter(qn("a:p")):
        if not (lines := _lines(paragraph, slide)):
            continue
        depth = 1 + (paragraph.pPr.lvl if paragraph.pPr is not None else 0)
        sources = [paragraph.pPr, *(style.find(qn(f"a:lvl{depth}pPr")) for style in list_styles)]
        kinds = [qn(f"a:bu{kind}") for kind in ("None", "Char", "Blip", "AutoNum")]
        bullet = next((each for source in sources if source is not None for each in source.iterchildren(*kinds)), None)
        is_numbered = bullet is not None and bullet.tag == kinds[-1]
        counts = {level: count for level, count in counts.items() if level < depth + is_numbered}
        if bullet is None or bullet.tag == kinds[0]:
            blocks += lines
        elif is_numbered:
            counts[depth] = counts.get(depth, int(bullet.get("startAt", 1)) - 1) + 1
            blocks += as_item(lines, depth, f"{counts[depth]}.")
        else:
            blocks += as_item(lines, depth, "-")
    return blocks


def _lines(paragraph: Any, slide: Any) -> list[Block]:
    prose = Prose()
    for run in paragraph.iterchildren(qn("a:r"), qn("a:br")):
        look = {} if (own := run.find(qn("a:rPr"))) is None else own.attrib
        if run.tag == qn("a:br"):
            prose.end_line()
        elif look.get("strike", "noStrike") == "noStrike":
            relations = [slide.part.rels.get(name) for name in run.xpath("a:rPr/a:hlinkClick/@r:id")]
            url = next((each.target_ref for each in relations if each and WEB_ADDRESS.match(each.target_ref)), "")
            raised = not look.get("baseline", "0").startswith(("0", "-"))
            prose.add(run.findtext(qn("a:t")) or "", url, look.get("b") in ("1", "true"), raised)
    return prose.take()


def _grid(table: Any, slide: Any) -> Grid:
    grid: Grid = []
    for row in table.rows:
        cells: list[Cell] = []
        for source in (cell._tc for cell in row.cells):
            if source.hMerge and cells:
                cells.append(cells[-1])
            elif source.vMerge and grid:
                cells.append(grid[-1][len(cells)])
            else:
                cells.append(Cell(_text(source, slide, []), table.first_row and not grid))
        grid.append(cells)
    return grid


def _chart(chart: Any, slide: Any) -> Iterator[Block]:
    if chart.has_title and chart.chart_title.has_text_frame:
        yield from _text(chart.chart_title.element, slide, [])
    for plot in chart.plots:
        series = [
            (each.name, each.values, "".join(each._element.xpath("c:val//c:formatCode/text()"))) for each in plot.series
        ]
        for at, category in enumerate(plot.categories):
            values = [shown(own[at] if at < len(own) else None, look or "General") for _, own, look in series]
            if any(values):
                yield row_block(["", *(name for name, _, _ in series)], [(text, ()) for text in (category, *values)])
