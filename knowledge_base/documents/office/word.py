"""A Word document as it would be printed with its tracked changes accepted, without headers, footers or comments."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from docx import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.office.word_styles import Look, Numbering, Styles, W, is_on, look_of
from knowledge_base.documents.packages import office_file
from knowledge_base.documents.prose import (
    WEB_ADDRESS,
    Prose,
    as_item,
    could_be_heading,
    joined,
    mended,
    with_implied_structure,
)
from knowledge_base.documents.tables import Cell, Grid, table_blocks

RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
# A fallback repeats its sibling for older versions of Word.
UNSAID_TAGS = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
UNSAID_LOOKS = ("vanish", "strike", "dstrike")
CONTENTS_STYLE = re.compile(r"toc \d|toc heading|contents (\d|heading)|table of figures|index \d")
CODE_STYLE = re.compile(r"(source )?code( block)?|html preformatted|preformatted text")
LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"?([^"\s]+)"?(?:.*?\\l\s+"([^"]+)")?')
CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
# Wingdings, as used in comparison tables.
SYMBOLS = {"F0FC": "✓", "F0FE": "✓", "F0FB": "✗", "F0FD": "✗", "F0E0": "→"}
LONGEST_HEADING = 250


def read_word(content: bytes) -> list[Block]:
    with office_file(content, "Word", ".docx") as file:
        document = Document(file)
        reader = _Reader(document)
        blocks = reader.with_large_type_as_headings(list(reader.blocks(document.element.body)))
    return mended(with_implied_structure(blocks))


@dataclass
class _Paragraph:
    look: Look
    prose: Prose = field(default_factory=Prose)
    sizes: Counter[str] = field(default_factory=Counter)
    asides: list[Block] = field(default_factory=list)
    """Its text boxes and footnotes."""


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _within(parent: Any, *names: str) -> Iterator[Any]:
    """The nearest descendants of these names, through content controls and tracked insertions."""
    for child in parent:
        if (name := _name(child)) in names:
            yield child
        elif name not in UNSAID_TAGS and not (name == "sdt" and _is_unsaid_control(child)):
            yield from _within(child, *names)


def _is_unsaid_control(control: Any) -> bool:
    is_contents = control.find(f"{W}sdtPr//{W}docPartGallery[@{W}val='Table of Contents']") is not None
    return is_contents or control.find(f"{W}sdtPr/{W}showingPlcHdr") is not None


class _Reader:
    def __init__(self, document: Any) -> None:
        self._part = document.part
        self._styles = Styles(document.styles.element)
        self._numbering = Numbering(self._related(RELATIONSHIP_TYPE.NUMBERING)[1])
        self._notes: dict[tuple[str, str], tuple[Any, Any]] = {}
        for kind, relation in (("footnote", RELATIONSHIP_TYPE.FOOTNOTES), ("endnote", RELATIONSHIP_TYPE.ENDNOTES)):
            part, root = self._related(relation)
            self._notes |= {(kind, note.get(f"{W}id")): (part, note) for note in (root if part else ())}
        self._fields: list[str] = []  # The instruction of each open field.
        self._letters_by_size: Counter[str] = Counter()
        self._sizes: dict[Block, float] = {}

    def _related(self, relation: str) -> tuple[Any, Any]:
        part = next((each.target_part for each in self._part.rels.values() if each.reltype == relation), None)
        return part, parse_xml(part.blob) if part else None

    def blocks(self, parent: Any) -> Iterator[Block]:
        for element in _within(parent, "p", "tbl", "altChunk"):
            match _name(element):
                case "p":
                    yield from self._paragraph(element)
                case "tbl":
                    yield from table_blocks(self._grid(element))
                case _:
                    yield Block("unread", "Some embedded text was not read. Open the file in Word and save it again.")

    def _paragraph(self, element: Any) -> list[Block]:
        paragraph = _Paragraph(look := self._styles.paragraph(element.find(f"{W}pPr")))
        self._read_runs(element, paragraph, url="")
        lines, style = paragraph.prose.take(), look.get("name", "")
        is_deleted = element.find(f"{W}pPr/{W}rPr/{W}del") is not None
        marker = None if is_deleted else self._numbering.next_marker(look)
        if not lines or CONTENTS_STYLE.fullmatch(style):
            return paragraph.asides
        self._letters_by_size += paragraph.sizes
        level, whole = _heading_level(look), joined(lines)
        is_sentence = whole.text.endswith(".") and len(whole.text) > 100
        if level is not None and len(whole.text) <= LONGEST_HEADING and not is_sentence:
            lines = [replace(whole, kind="heading", level=level)]
        elif CODE_STYLE.fullmatch(style):
            lines = [Block("code", "\n".join(line.text for line in lines))]
        elif marker is not None and not (marker != "-" and _is_clause_title(whole)):
            depth = int(style[-1]) if re.fullmatch(r"list \w+ \d", style) else int(look.get("ilvl", 0)) + 1
            lines = as_item(lines, depth, marker)
        elif marker is not None:
            lines = [replace(whole, bold=True)]
        if len(lines) == 1 and paragraph.sizes:
            self._sizes[lines[0]] = min(map(_points, paragraph.sizes))
        return lines + paragraph.asides

    def _read_runs(self, parent: Any, paragraph: _Paragraph, url: str) -> None:
        for element in _within(parent, "r", "hyperlink", "fldSimple"):
            match _name(element):
                case "r":
                    self._read_run(element, paragraph, url)
                case "hyperlink":
                    relation = self._part.rels.get(element.get(RELATION))
                    address = _address(relation.target_ref if relation else "", element.get(f"{W}anchor"))
                    self._read_runs(element, paragraph, address)
                case _:
                    self._read_runs(element, paragraph, _field_address(element.get(f"{W}instr", "")) or url)

    def _read_run(self, run: Any, paragraph: _Paragraph, url: str) -> None:
        look = self._styles.run(run.find(f"{W}rPr"), paragraph.look)
        is_said = not any(is_on(look, name) for name in UNSAID_LOOKS)
        for element in run:
            name = _name(element)
            if name in ("fldChar", "instrText"):
                self._follow_field(element)
            elif not is_said or name == "rPr":
                continue
            elif name in ("br", "cr"):
                paragraph.prose.end_line()
            elif name in ("footnoteReference", "endnoteReference"):
                paragraph.asides += self._note(name.removesuffix("Reference"), element.get(f"{W}id"))
            elif text := element.text if name == "t" else CHARACTERS.get(name) or SYMBOLS.get(element.get(f"{W}char")):
                address = url or next(filter(None, map(_field_address, self._fields)), "")
                paragraph.prose.add(text, address, is_on(look, "b"), look.get("vertAlign") == "superscript")
                paragraph.sizes += {look.get("sz", "20"): len(text.strip())}
            else:
                paragraph.asides += [block for box in _within(element, "txbxContent") for block in self.blocks(box)]

    def _follow_field(self, element: Any) -> None:
        """A link may be stored as marks around its words, with the address in an instruction."""
        mark = element.get(f"{W}fldCharType")
        if mark == "begin":
            self._fields.append("")
        elif self._fields and mark == "end":
            self._fields.pop()
        elif self._fields and mark is None:
            self._fields[-1] += element.text or ""

    def _note(self, kind: str, note_id: str) -> list[Block]:
        """A footnote often holds the conditions, so it follows its paragraph."""
        outer = self._part
        self._part, note = self._notes.pop((kind, note_id), (outer, ()))
        blocks = list(self.blocks(note))
        self._part = outer
        return blocks

    def _grid(self, table: Any) -> Grid:
        grid: Grid = []
        options = table.find(f"{W}tblPr/{W}tblLook")
        wants_header = options is not None and (
            options.get(f"{W}firstRow") in ("1", "true") or int(options.get(f"{W}val", "0"), 16) & 0x20
        )
        styled = wants_header and "styledHeader" in self._styles.named(look_of(table.find(f"{W}tblPr")).get("tblStyle"))
        for row in _within(table, "tr"):
            look = look_of(row.find(f"{W}trPr"))
            if "del" in look:
                continue
            cells = [Cell([]) for _ in range(int(look.get("gridBefore", 0)))]
            for source in _within(row, "tc"):
                own = look_of(source.find(f"{W}tcPr"))
                if own.get("vMerge", "restart") != "restart" and grid and len(cells) < len(grid[-1]):
                    cell = grid[-1][len(cells)]
                else:
                    cell = Cell(list(self.blocks(source)), is_on(look, "tblHeader") or bool(styled and not grid))
                cells += [cell] * min(int(own.get("gridSpan", 1)), 64)
            grid.append(cells)
        return grid

    def with_large_type_as_headings(self, blocks: list[Block]) -> list[Block]:
        """Such a heading ranks with the styled ones of its size, or else by size below them."""
        body = _points(max(self._letters_by_size, key=self._letters_by_size.__getitem__, default="20"))
        sized = [(block, self._sizes[block]) for block in blocks if block in self._sizes]
        styled = {size: block.level for block, size in sized if block.kind == "heading"}
        large = {
            block: size
            for block, size in sized
            if block.kind == "paragraph" and size >= 1.15 * body and could_be_heading(block.text)
        }
        levels, level = {}, 0
        for size in sorted({*styled, *large.values()}, reverse=True):
            is_title = bool(styled) and size > max(styled)
            level = levels[size] = styled.get(size, 0 if is_title else level + 1)
        return [
            replace(block, kind="heading", level=levels[large[block]]) if block in large else block for block in blocks
        ]


def _heading_level(look: Look) -> int | None:
    if look.get("name") == "title":
        return 0
    if named := re.fullmatch(r"heading (\d)", look.get("name", "")):
        return int(named[1])
    return level + 1 if (level := int(look.get("outlineLvl", 9))) < 9 else None


def _is_clause_title(line: Block) -> bool:
    """As in "4. RETURNS" or a numbered question in bold, which are headings rather than steps."""
    return (line.text.isupper() or (line.bold and line.text.endswith("?"))) and could_be_heading(line.text)


def _points(size: str) -> float:
    return float(size[:-2]) if size.endswith("pt") else float(size) / 2


def _field_address(instruction: str) -> str:
    return _address(*found.groups()) if (found := LINK_FIELD.match(instruction)) else ""


def _address(target: str, anchor: str | None) -> str:
    return (f"{target}#{anchor}" if anchor else target) if WEB_ADDRESS.match(target) else ""
