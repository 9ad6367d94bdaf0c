import io
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from docx import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from knowledge_base.documents import packages
from knowledge_base.documents.formats import reader_for
from knowledge_base.documents.sections import build_sections
from knowledge_base.errors import DocumentTooLarge, UnreadableDocument, UnsupportedDocument

PORTAL = "https://example.com/returns"


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def sections(name, content):
    return build_sections(block for block in reader_for(name)(content) if block.kind != "unread")


def read(name, content):
    return [(section.headings, section.text) for section in sections(name, content)]


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>"


def add(document, *parts):
    document.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w', 'r')}>{''.join(parts)}</w:p>"))


def zipped(files):
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return file.getvalue()


@pytest.mark.parametrize(
    "link",
    [
        "<w:hyperlink r:id='{id}'>{words}</w:hyperlink>",
        "<w:fldSimple w:instr='HYPERLINK \"{url}\"'>{words}</w:fldSimple>",
        "<w:r><w:fldChar w:fldCharType='begin'/><w:instrText>HYPERLINK \"{url}\"</w:instrText>"
        "<w:fldChar w:fldCharType='separate'/></w:r>{words}<w:r><w:fldChar w:fldCharType='end'/></w:r>",
    ],
    ids=["element", "simple field", "complex field"],
)
def test_a_word_link_keeps_its_words_and_its_address(link):
    document = Document()
    relation = document.part.relate_to(PORTAL, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    words = run("the returns ") + run("portal", "<w:b/>")
    add(document, run("Use "), link.format(id=relation, url=PORTAL, words=words), run(" today."))
    (section,) = sections("a.docx", saved(document))
    assert section.text == "Use the returns portal today."
    assert [(section.text[start:end], url) for start, end, url in section.links] == [("the returns portal", PORTAL)]


def test_a_word_link_reaches_the_reply(shop):
    document = Document()
    relation = document.part.relate_to(PORTAL, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    link = f"<w:hyperlink r:id='{relation}'>{run('the returns portal')}</w:hyperlink>"
    add(document, run("You can print a return label in "), link, run("."))
    shop.upload("returns.docx", saved(document))
    assert f"[the returns portal]({PORTAL})" in shop.ask("Where can I print a return label?")["text"]


def test_word_says_only_what_would_be_printed_with_changes_accepted():
    document = Document()
    document.sections[0].footer.paragraphs[0].text = "Confidential"
    add(
        document,
        run("Cover lasts "),
        "<w:del><w:r><w:delText>12</w:delText></w:r></w:del>",
        run("18", "<w:strike/>"),
        f"<w:ins>{run('24')}</w:ins><w:sdt><w:sdtContent>{run(' months')}</w:sdtContent></w:sdt>",
        run(" (costs us 4)", "<w:vanish/>"),
        run("."),
        "<w:r><w:footnoteReference w:id='2'/></w:r>",
    )
    document.add_comment(document.paragraphs[0].runs[0], "Too generous?")
    notes = (
        f"<w:footnotes {nsdecls('w')}><w:footnote w:id='2'><w:p>{run('Not tyres.')}</w:p></w:footnote></w:footnotes>"
    )
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    assert read("a.docx", saved(document)) == [((), "Cover lasts 24 months.\nNot tyres.")]


def test_word_headings_may_be_styled_large_or_bold():
    document = Document()
    document.add_heading("Handbook", 0)
    document.add_heading("Care", 1)
    document.add_paragraph("Oil the chain every month, and after every wet ride.")
    document.add_paragraph().add_run("Storage").font.size = Pt(14)
    document.add_paragraph().add_run("Can it stay outside?").bold = True
    document.add_paragraph("Only under a cover.")
    assert read("a.docx", saved(document)) == [
        (("Handbook", "Care"), "Oil the chain every month, and after every wet ride."),
        (("Handbook", "Storage", "Can it stay outside?"), "Only under a cover."),
    ]


def test_word_lists_count_and_restart():
    document = Document()
    for text, style in [
        ("So:", None),
        ("Open.", "List Number"),
        ("Gently.", "List Bullet 2"),
        ("Shut.", "List Number"),
    ]:
        document.add_paragraph(text, style)
    numbering = document.part.numbering_part.element
    first = numbering.num_having_numId(document.styles["List Number"].element.pPr.numPr.numId.val)
    again = numbering.add_num(first.abstractNumId.val)
    again.add_lvlOverride(0).add_startOverride(1)
    add(document, f"<w:pPr><w:numPr><w:numId w:val='{again.numId}'/></w:numPr></w:pPr>", run("Lock."))
    (section,) = sections("a.docx", saved(document))
    assert section.text == "So:\n1. Open.\n- Gently.\n2. Shut.\n1. Lock."
    assert [unit.level for unit in section.units] == [1, 1, 2, 1, 1]


def test_a_word_row_keeps_its_column_names_and_merged_cells():
    document = Document()
    table = document.add_table(3, 2, "Light Grid Accent 1")
    for cell, text in zip(table._cells, ["Model", "Cover", "X200", "3 years", "X300", ""], strict=True):
        cell.text = text
    table.cell(1, 1).merge(table.cell(2, 1))
    assert read("a.docx", saved(document)) == [((), "Model: X200; Cover: 3 years\nModel: X300; Cover: 3 years")]


def test_slides_are_read_as_the_audience_sees_them():
    deck = Presentation()
    hidden, compared, figures = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 4, 5))
    hidden.shapes.title.text = "Margins"
    hidden.element.set("show", "0")
    for shape, text in zip(compared.placeholders, ["Plans", "Basic:", "Mail", "Pro:", "Phone"], strict=True):
        shape.text = text
    compared.placeholders[4].text_frame.paragraphs[0].runs[0].hyperlink.address = PORTAL
    compared.notes_slide.notes_text_frame.text = "Push the dear one."
    figures.shapes.title.text = "Range"
    data = CategoryChartData(number_format='0 "km"')
    data.categories = ["Eco"]
    data.add_series("X200", [80])
    figures.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, Pt(300), Pt(99), Pt(99), data)
    table = figures.shapes.add_table(2, 2, 0, Pt(150), Pt(99), Pt(99)).table
    for cell, text in zip(table.iter_cells(), ["Model", "Cover", "X200", "3 years"], strict=True):
        cell.text = text
    found = sections("a.pptx", saved(deck))
    assert [(section.headings, section.text, section.units[0].page) for section in found] == [
        (("Plans",), "Basic:\n- Mail\nPro:\n- Phone", 2),
        (("Range",), "Model: X200; Cover: 3 years\nEco; X200: 80 km", 3),
    ]
    assert [link.url for link in found[0].links] == [PORTAL]


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (packages.COMPOUND_SIGNATURE + "EncryptedPackage".encode("utf-16-le"), "password"),
        (packages.COMPOUND_SIGNATURE + bytes(99), "97-2003"),
        (b"Just text", "damaged"),
        (zipped({"a.txt": "a"}), "contents are not"),
    ],
    ids=["password", "old", "text", "other zip"],
)
def test_an_office_file_that_cannot_be_read_names_the_cause(name, content, cause):
    with pytest.raises(UnreadableDocument, match=cause):
        reader_for(name)(content)


@pytest.mark.parametrize("suffix", [".doc", ".ppt", ".xls"])
def test_an_old_format_names_the_new_one(suffix):
    with pytest.raises(UnsupportedDocument, match=f"Save it as {suffix}x"):
        reader_for(f"a{suffix}")


@pytest.mark.parametrize("name", ["a.zip", "a.docx", "a.pptx", "a.xlsx"])
@pytest.mark.parametrize(("limit", "cause"), [("MOST_MEMBERS", "holds 2 files"), ("LARGEST_UNPACKED", "unpacks to")])
def test_what_unpacks_past_a_limit_is_refused(monkeypatch, name, limit, cause):
    monkeypatch.setattr(packages, limit, 1)
    with pytest.raises(DocumentTooLarge, match=cause):
        reader_for(name)(zipped({"a.txt": "a", "b.txt": "b"}))


def test_an_archive_is_read_file_by_file():
    litter = dict.fromkeys(["__MACOSX/._a.md", "help/.DS_Store", "Thumbs.db", "~$a.docx", "help/", "site.css"], "\0")
    bad = {"c.pdf": "no", "d.png": "x", "e.png": "x", "f.zip": zipped({"x.md": "X."})}
    content = zipped({"help\\b.TXT": "Two days.", "./a.md": "# Returns\n\n30 days.", **litter, **bad})
    assert [(section.part, section.headings, section.text) for section in sections("a.zip", content)] == [
        ("a.md", ("Returns",), "30 days."),
        ("help/b.TXT", (), "Two days."),
    ]
    notes = [block.text.split(". ")[0] for block in reader_for("a.zip")(content) if block.kind == "unread"]
    assert notes == [
        "c.pdf: The file is damaged or is not a PDF",
        "d.png, e.png: .png files are not supported",
        "f.zip: A ZIP file within another is not opened",
    ]


def test_a_locked_or_corrupt_member_is_named():
    content = bytearray(zipped({"a.md": "Some words. " * 9, "b.md": "B.", "c.md": "C."}))
    content[40] ^= 0xFF
    content[content.rindex(b"PK\x01\x02") + 8] |= 1
    texts = [block.text for block in reader_for("a.zip")(bytes(content))]
    assert texts[0] == "B."
    assert texts[1].startswith("a.md: The file cannot be unpacked")
    assert texts[2].startswith("c.md: The file is protected by the ZIP file's password")


def test_no_parser_is_imported_until_its_format_is_read():
    code = "import sys, knowledge_base.documents.formats, knowledge_base.spreadsheets; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"docx", "pptx", "openpyxl", "pypdfium2", "rapidocr", "selectolax", "chardet"} & set(loaded)
