# mypy: disable-error-code="import-untyped"
"""Typesets manual.md as the sample shop's PDF. After editing it, run `python -m bot.demo.make_manual`."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, PageBreak, Paragraph, SimpleDocTemplate, Table
from reportlab.platypus.tableofcontents import TableOfContents

from bot.demo import DOCUMENTS

SOURCE = Path(__file__).with_name("manual.md")
TITLE = "Pipit and Curlew owner’s manual"
WIDTH, HEIGHT = A4
MARGIN = 68
GREEN, CREAM, CLAY, GREY, RULE = "#1f5c4a", "#f6f2e9", "#c8553a", "#666c69", "#d5d8d2"

BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=10.5, leading=15, spaceAfter=6)
BOLD = ParagraphStyle("bold", BODY, fontName="Helvetica-Bold", textColor=GREEN)
ITEM = ParagraphStyle("item", BODY, leftIndent=20, bulletIndent=4, bulletFontSize=10.5, spaceAfter=3)
WARNING = ParagraphStyle(
    "warning",
    BODY,
    backColor=CREAM,
    borderPadding=8,
    leftIndent=8,
    rightIndent=8,
    spaceBefore=14,
    spaceAfter=16,
)
HEADINGS = {
    "h1": ParagraphStyle("h1", BOLD, fontSize=23, leading=28, spaceAfter=10),
    "h2": ParagraphStyle("h2", BOLD, fontSize=13, leading=17, spaceBefore=13, spaceAfter=4, keepWithNext=True),
}
CONTENTS = [
    ParagraphStyle("chapter", BOLD, spaceBefore=6, leading=14),
    ParagraphStyle("section", BODY, fontSize=10, leading=14.5, leftIndent=14),
]
UNPADDED = [(f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")]


class Manual(SimpleDocTemplate):
    def afterFlowable(self, flowable: Flowable) -> None:
        levels = list(HEADINGS.values())
        if (style := getattr(flowable, "style", None)) in levels:
            self.notify("TOCEntry", (levels.index(style), flowable.getPlainText(), self.page))


def make_manual(target: Path) -> None:
    tree = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(SOURCE.read_text("utf-8")))
    story = [
        PageBreak(),
        Paragraph("Contents", ParagraphStyle("contents", HEADINGS["h1"])),
        TableOfContents(levelStyles=CONTENTS, dotsMinLevel=0, tableStyle=UNPADDED),
        *(flowable for node in tree.children for flowable in _typeset(node)),
    ]
    # The page's frame adds 6 points of padding. `invariant` leaves the date out, so the bytes repeat.
    margins = {"leftMargin": MARGIN - 6, "rightMargin": MARGIN - 6, "topMargin": 74, "bottomMargin": 62}
    manual = Manual(str(target), pagesize=A4, title=TITLE, author="Tarnwell Cycles", invariant=True, **margins)
    manual.multiBuild(story, onFirstPage=_cover, onLaterPages=_header_and_footer)


def _typeset(node: SyntaxTreeNode) -> Iterator[Flowable]:
    match node.type:
        case "heading":
            if node.tag == "h1":
                yield PageBreak()
            yield Paragraph(_text(node), HEADINGS[node.tag])
        case "ordered_list" | "bullet_list":
            for item in node.children:
                yield Paragraph(_text(item), ITEM, bulletText=f"{item.info}." if item.info else "•")
        case "blockquote":
            yield Paragraph(f"<b>Warning:</b> {_text(node)}", WARNING)
        case "table":
            yield _table(node)
        case _:
            yield Paragraph(_text(node), BODY)


def _text(node: SyntaxTreeNode) -> str:
    return escape("".join(each.content for each in node.walk() if each.type == "text"))


def _table(node: SyntaxTreeNode) -> Table:
    rows = [
        [Paragraph(_text(cell), BOLD if cell.type == "th" else BODY) for cell in row.children]
        for part in node.children
        for row in part.children
    ]
    style = [
        ("BACKGROUND", (0, 0), (-1, 0), CREAM),
        ("GRID", (0, 0), (-1, -1), 0.5, RULE),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ]
    widths = [share * (WIDTH - 2 * MARGIN) for share in (0.24, 0.38, 0.38)]
    return Table(rows, widths, style=style, repeatRows=1, spaceBefore=4, spaceAfter=10)


def _cover(canvas: Canvas, _: Manual) -> None:
    canvas.saveState()
    canvas.setFillColor(GREEN)
    canvas.rect(0, 0, WIDTH, HEIGHT, stroke=0, fill=1)
    canvas.setFillColor(CLAY)
    canvas.circle(420, 400, 78, stroke=0, fill=1)
    canvas.setFillColor(CREAM)
    for text, font, size, y in [
        ("Pipit and Curlew", "Helvetica-Bold", 42, 690),
        ("owner’s manual", "Helvetica-Bold", 42, 642),
        ("Tarnwell Cycles, Kendal. Third edition.", "Helvetica", 13, 604),
    ]:
        canvas.setFont(font, size)
        canvas.drawString(MARGIN, y, text)
    canvas.setStrokeColor(CREAM)
    canvas.setLineWidth(7)
    canvas.setLineCap(1)
    rear, crank, front, seat, head = (160, 220), (275, 205), (435, 220), (238, 340), (395, 350)
    for hub in (rear, front):
        canvas.circle(*hub, 88)
    tubes = [(rear, crank), (rear, seat), (crank, (229, 374)), (seat, head), (crank, (401, 330))]
    tubes += [(front, (384, 386)), ((384, 386), (350, 394)), ((206, 376), (256, 376))]
    canvas.lines([(*start, *end) for start, end in tubes])
    canvas.restoreState()


def _header_and_footer(canvas: Canvas, manual: Manual) -> None:
    canvas.saveState()
    canvas.setFont("Helvetica", 8.5)
    canvas.setFillColor(GREY)
    canvas.setStrokeColor(RULE)
    canvas.drawString(MARGIN, HEIGHT - 44, "Tarnwell Cycles")
    canvas.drawRightString(WIDTH - MARGIN, HEIGHT - 44, TITLE)
    canvas.line(MARGIN, HEIGHT - 52, WIDTH - MARGIN, HEIGHT - 52)
    canvas.drawString(MARGIN, 38, "Third edition | hello@example.com")
    canvas.drawRightString(WIDTH - MARGIN, 38, f"Page {manual.page}")
    canvas.restoreState()


if __name__ == "__main__":
    make_manual(DOCUMENTS / "owners-manual.pdf")
