import sys
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pypdfium2 as pdfium
import pytest
from reportlab import platypus
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from knowledge_base.documents.pdf import read_pdf
from knowledge_base.errors import UnreadableDocument

STYLES = getSampleStyleSheet()
BOLD = "Helvetica-Bold"
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
BOLD_HEADER = [("FONTNAME", (0, 0), (-1, 0), BOLD)]
SHADED_HEADER = [("BACKGROUND", (0, 0), (-1, 0), "lightgrey")]
TOPICS = ["Battery", "Charger", "Display", "Keyboard"]
PROSE = (
    "We ship every order from our warehouse within two working days, and orders placed before noon "
    "usually leave on the same day with a tracking number that we send to you as soon as we have it."
)
ruled_or_not = pytest.mark.parametrize("rules", [GRID, []], ids=["ruled", "unruled"])


def drawn(*pages, prepare=None, **options):
    """Each page is a list of (x, y, text), optionally followed by a size and a font."""
    output = BytesIO()
    canvas = Canvas(output, **options)
    for page in pages:
        if prepare:
            prepare(canvas)
        for x, y, text, *style in page:
            canvas.setFont(style[1] if style[1:] else "Helvetica", style[0] if style else 10)
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def lines(*texts, x=72, y=700, step=12):
    return [(x, y - step * index, text) for index, text in enumerate(texts)]


def typeset(*flowables):
    output = BytesIO()
    platypus.SimpleDocTemplate(output).build(list(flowables))
    return output.getvalue()


def paragraph(text, style="BodyText", **options):
    return platypus.Paragraph(text, STYLES[style], **options)


def texts(content):
    return [block.text for block in read_pdf(content)]


def test_headings_are_ranked_by_size_then_weight():
    page = [
        (72, 740, "Returns, repairs and", 20),
        (72, 716, "other services", 20),
        (72, 680, "Returns", 14),
        (72, 660, "Can I return a gift?", 10, BOLD),
        (72, 648, "Yes, within 30 days of the day on which it was delivered."),
    ]
    assert [(block.kind, block.level, block.text) for block in read_pdf(drawn(page))] == [
        ("heading", 1, "Returns, repairs and other services"),
        ("heading", 2, "Returns"),
        ("heading", 3, "Can I return a gift?"),
        ("paragraph", 1, "Yes, within 30 days of the day on which it was delivered."),
    ]


def test_the_outline_names_headings_that_look_like_body_text():
    def bookmark(canvas):
        for level, title in enumerate(["Care", "Cleaning"]):
            canvas.bookmarkPage(title)
            canvas.addOutlineEntry(title, title, level)

    blocks = read_pdf(drawn(lines("Care", "Cleaning", "Use a dry cloth.", step=24), prepare=bookmark))
    assert [(block.kind, block.level) for block in blocks] == [
        ("heading", 1),
        ("heading", 2),
        ("paragraph", 1),
    ]


def test_a_paragraph_is_whole_across_pages_and_has_its_first_page():
    long = " ".join([PROSE] * 40)
    blocks = read_pdf(typeset(paragraph(PROSE), paragraph(long), paragraph("Thank you.")))
    assert [(block.text, block.page) for block in blocks] == [(PROSE, 1), (long, 1), ("Thank you.", 2)]


def test_short_lines_stay_apart():
    address = ["Acme Trading Limited", "12 High Street", "Leeds"]
    assert texts(drawn(lines(*address))) == address


@pytest.mark.parametrize(
    ("head", "tail", "joined"),
    [
        ("manu-", "facturer", "manufacturer"),
        ("Wi-", "Fi", "Wi-Fi"),
        ("30-", "day", "30-day"),
        ("self-", "service", "self-service"),
        ("add-", "ons", "add-ons"),
        ("pre-", "and post-sale", "pre- and post-sale"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(head, tail, joined):
    page = lines(f"If you have bought any of our add-ons, please ask about the {head}", f"{tail} terms.")
    assert texts(drawn(page)) == [f"If you have bought any of our add-ons, please ask about the {joined} terms."]


def test_lists_have_markers_and_depth():
    page = [
        (72, 700, "1."),
        (90, 700, "Hold the power button until the light on the front of the case turns"),
        (90, 688, "Green."),
        (90, 676, "●", 10, "ZapfDingbats"),
        (108, 676, "Wait a minute"),
        (90, 664, "•"),
        (108, 664, "Let go"),
        (72, 652, "2)"),
        (90, 652, "Sign in"),
    ]
    assert [(block.kind, block.marker, block.level, block.text) for block in read_pdf(drawn(page))] == [
        ("item", "1.", 1, "Hold the power button until the light on the front of the case turns Green."),
        ("item", "-", 2, "Wait a minute"),
        ("item", "-", 2, "Let go"),
        ("item", "2.", 1, "Sign in"),
    ]


def test_bullets_drawn_as_shapes():
    def dots(canvas):
        for y in (703, 691):
            canvas.circle(64, y, 1.8, stroke=0, fill=1)

    blocks = read_pdf(drawn(lines("a cable", "a charger"), prepare=dots))
    assert [(block.marker, block.text) for block in blocks] == [("-", "a cable"), ("-", "a charger")]


def test_a_wrapped_line_that_starts_with_a_number_is_no_item():
    wrapped = [
        "You may send back anything that you bought from us up to and including day",
        "30. Then it is yours.",
    ]
    assert texts(drawn(lines(*wrapped))) == [" ".join(wrapped)]


def test_ligatures_are_expanded_and_icons_dropped():
    font = TTFont("Icons", "Vera.ttf")
    font.face.charToGlyph[0xE713] = font.face.charToGlyph[ord("#")]
    pdfmetrics.registerFont(font)
    assert texts(drawn([(72, 700, "Open \ue713 to ﬁnd the ﬂash.", 10, "Icons")])) == ["Open to find the flash."]


def test_a_footnote_mark_does_not_change_a_number():
    assert texts(typeset(paragraph("It costs $5<super>1</super> a month."))) == ["It costs $5¹ a month."]


def test_running_lines_go_and_a_repeated_sentence_stays():
    pages = [
        [
            (72, 810, "Acme guide"),
            *lines("Unplug it first.", f"Then clean the {topic}.", y=760, step=24),
            (72, 30, "© Acme"),
            (500, 30, str(number)),
        ]
        for number, topic in enumerate(TOPICS, 7)
    ]
    assert texts(drawn(*pages)) == [
        text for topic in TOPICS for text in ("Unplug it first.", f"Then clean the {topic}.")
    ]


def test_short_documents_lose_only_page_numbers_and_repeats():
    pages = [[(72, 810, "Call 0113 496 0000"), (72, 700, f"Fact {n}."), (290, 30, f"Page {n} of 2")] for n in (1, 2)]
    assert texts(drawn(pages[0])) == ["Call 0113 496 0000", "Fact 1."]
    assert texts(drawn(*pages)) == ["Call 0113 496 0000", "Fact 1.", "Fact 2."]


def book(title, numbers, leader=""):
    front = [(72, 730, title, 16), *lines(*(topic + leader for topic in TOPICS), step=18)]
    front += lines(*map(str, numbers), x=400, step=18)
    return drawn(front, *([(72, 700, topic, 16), (72, 670, f"All about the {topic}.")] for topic in TOPICS))


@pytest.mark.parametrize("leader", ["", " ." * 45], ids=["plain", "leaders"])
def test_contents_are_dropped(leader):
    assert {block.page for block in read_pdf(book("Contents", [2, 3, 4, 5], leader))} == {2, 3, 4, 5}


@pytest.mark.parametrize("leader", ["", " ." * 45], ids=["plain", "leaders"])
def test_a_price_list_is_no_contents(leader):
    assert texts(book("Prices", [2, 4, 5, 9], leader))[:5] == [
        "Prices",
        "Battery: 2",
        "Charger: 4",
        "Display: 5",
        "Keyboard: 9",
    ]


def test_the_contents_of_a_box_are_kept():
    page = [
        (72, 730, "Contents", 16),
        *lines("Cable", "Feet", "Screws", step=18),
        *lines("1", "2", "4", x=300, step=18),
    ]
    assert texts(drawn(page)) == ["Contents", "Cable: 1", "Feet: 2", "Screws: 4"]


@pytest.mark.parametrize("line_by_line", [False, True])
def test_two_columns_are_read_in_order(line_by_line):
    left = [
        "Every order leaves our warehouse within two",
        "working days, and those that are placed before",
        "noon usually leave on the very same day, with a",
    ]
    right = [
        "tracking number that we send to you as soon as",
        "we have it from the carrier, who will then bring",
        "the parcel to your door.",
    ]
    body = lines(*left) + lines(*right, x=310)
    if line_by_line:
        body.sort(key=lambda line: -line[1])
    page = [(72, 730, "Delivery", 16), *body, (72, 640, "Returns", 16), (72, 620, "They are free.")]
    assert texts(drawn(page)) == ["Delivery", " ".join(left + right), "Returns", "They are free."]


def test_a_table_below_columns_stays_a_table():
    left, right = ([f"and so the {side} column runs on to line {n}" for n in range(8)] for side in ("left", "right"))
    table = [(72, 580, "Colour"), (310, 580, "Black"), (72, 562, "Weight"), (310, 562, "2 kg")]
    page = lines(*left) + lines(*right, x=310) + table
    assert texts(drawn(page)) == [" ".join(left + right), "Colour: Black", "Weight: 2 kg"]


@ruled_or_not
@pytest.mark.parametrize("header", [BOLD_HEADER, SHADED_HEADER, []], ids=["bold", "shaded", "plain"])
@pytest.mark.parametrize("repeat", [0, 1])
@pytest.mark.parametrize("count", [38, 150])
def test_column_names_carry_over_page_breaks(rules, header, repeat, count):
    rows = [[f"X{n}", f"{n} years"] for n in range(count)]
    blocks = read_pdf(typeset(platypus.Table([["Model", "Warranty"], *rows], style=rules + header, repeatRows=repeat)))
    assert [block.text for block in blocks] == [f"Model: {model}; Warranty: {time}" for model, time in rows]
    assert {block.kind for block in blocks} == {"row"}
    assert blocks[0].page == 1 < blocks[-1].page


def test_a_header_alone_at_the_foot_of_a_page():
    first = [
        (72, 700, "Cover differs by model."),
        (72, 90, "Model", 10, BOLD),
        (250, 90, "Warranty", 10, BOLD),
    ]
    blocks = read_pdf(drawn(first, [(72, 760, "X200"), (250, 760, "3 years")]))
    assert [(block.text, block.page) for block in blocks[1:]] == [("Model: X200; Warranty: 3 years", 2)]


@ruled_or_not
@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
def test_labels_and_whole_descriptions(rules, align):
    rows = [
        ["Delivery", paragraph(PROSE)],
        ["Colour", "Black"],
        ["Weight", "2 kg"],
        ["Orders", paragraph(PROSE)],
    ]
    table = platypus.Table(rows, [90, 300], style=[*rules, ("VALIGN", (0, 0), (-1, -1), align)])
    assert texts(typeset(paragraph("Details", "Heading2"), table, paragraph("That is all."))) == [
        "Details",
        f"Delivery: {PROSE}",
        "Colour: Black",
        "Weight: 2 kg",
        f"Orders: {PROSE}",
        "That is all.",
    ]


@ruled_or_not
def test_an_empty_cell_does_not_shift_its_row(rules):
    rows = [["Model", "Colour", "Price"], ["X1", "", "$5"], ["X2", "Red", "$7"]]
    assert texts(typeset(platypus.Table(rows, 90, style=rules))) == [
        "Model: X1; Price: $5",
        "Model: X2; Colour: Red; Price: $7",
    ]


def test_a_merged_cell_belongs_to_each_of_its_rows():
    rows = [["Model", "Part", "Cover"], ["X1", "Case", "1 year"], ["", "Motor", "5 years"]]
    assert texts(typeset(platypus.Table(rows, style=[*GRID, ("SPAN", (0, 1), (0, 2))]))) == [
        "Model: X1; Part: Case; Cover: 1 year",
        "Model: X1; Part: Motor; Cover: 5 years",
    ]


def test_web_and_mail_links_in_text_and_cells():
    text = (
        'Use <a href="https://shop.example/returns">the returns portal</a>, '
        '<a href="mailto:help@shop.example">write</a> or <a href="ftp://shop.example">fetch</a>.'
    )
    table = platypus.Table([["Topic", "Use"], ["Returns", paragraph(text)]], style=GRID + BOLD_HEADER)
    blocks = read_pdf(typeset(paragraph(text), table))
    links = [[(block.text[start:end], url) for start, end, url in block.links] for block in blocks]
    assert links == 2 * [
        [("the returns portal", "https://shop.example/returns"), ("write", "mailto:help@shop.example")]
    ]


def test_a_turned_page_is_read_upright():
    def turn(canvas):
        canvas.translate(595, 0)
        canvas.rotate(90)

    assert texts(drawn(lines("First this.", "Then that.", y=500, step=24), prepare=turn)) == [
        "First this.",
        "Then that.",
    ]


def test_a_diagonal_watermark_is_dropped():
    def stamp(canvas):
        canvas.saveState()
        canvas.rotate(45)
        canvas.drawString(500, 300, "DRAFT")
        canvas.restoreState()

    assert texts(drawn(lines("Returns are free."), prepare=stamp)) == ["Returns are free."]


def test_files_can_be_read_at_the_same_time():
    content = typeset(*(paragraph(PROSE) for _ in range(20)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(texts, [content] * 8)) == [[PROSE] * 20] * 8


@pytest.mark.parametrize("content", [b"", b"Dear customer", drawn(lines("Hello."))[:300]], ids=["empty", "text", "cut"])
def test_a_damaged_file_is_refused(content):
    with pytest.raises(UnreadableDocument, match=r"damaged.*Export it again"):
        read_pdf(content)


def test_only_a_password_for_opening_is_refused():
    assert texts(drawn(lines("Hello."), encrypt=StandardEncryption("", "owner", canCopy=0))) == ["Hello."]
    with pytest.raises(UnreadableDocument, match=r"password-protected.*without the password"):
        read_pdf(drawn(lines("Hello."), encrypt="secret"))


def test_a_pdf_without_text_is_refused():
    with pytest.raises(UnreadableDocument, match="no text"):
        read_pdf(drawn([], prepare=lambda canvas: canvas.rect(50, 50, 400, 600, fill=1)))


def scanned(*lines, angle=0, after_text=False):
    """A small page as a picture, perhaps as page 2 and 3 after one of real text."""
    picture = pdfium.PdfDocument(drawn(lines, pagesize=(500, 200)))[0].render(scale=2).to_pil()
    picture = picture.rotate(angle, expand=True, fillcolor="white")
    canvas = Canvas(output := BytesIO(), pagesize=picture.size)
    if after_text:
        canvas.drawString(50, 200, "This page is real text.")
        canvas.showPage()
    for _ in range(1 + after_text):
        canvas.drawImage(ImageReader(picture), 0, 0)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


@pytest.mark.parametrize("angle", [2, 180])
def test_a_scan_is_read_with_its_layout(angle):
    table = [("Model", "Colour", "Warranty"), ("X200", "Red", "3 years"), ("X300", "Blue", "5 years")]
    cells = [(40 + 120 * x, 90 - 18 * y, text) for y, row in enumerate(table) for x, text in enumerate(row)]
    content = scanned(
        (40, 160, "Our warranty", 20, BOLD), (40, 130, "Every frame is covered against rust."), *cells, angle=angle
    )
    assert [(block.kind, block.text) for block in read_pdf(content)] == [
        ("heading", "Our warranty"),
        ("paragraph", "Every frame is covered against rust."),
        ("row", "Model: X200; Colour: Red; Warranty: 3 years"),
        ("row", "Model: X300; Colour: Blue; Warranty: 5 years"),
    ]


def test_without_ocr_the_unread_pages_are_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    text, note = read_pdf(scanned((40, 100, "Hello"), after_text=True))
    assert (text.text, note.kind) == ("This page is real text.", "unread")
    assert "pages 2-3" in note.text and "pip install 'deskhand[ocr]'" in note.text
    with pytest.raises(UnreadableDocument, match=r"page 1 .*OCR"):
        read_pdf(scanned((40, 100, "Hello")))


def test_pages_that_ocr_has_no_time_for_are_named():
    note = read_pdf(scanned((40, 100, "Hello"), after_text=True), started=time.monotonic() - 1_000)[-1]
    assert "out of time before pages 2-3" in note.text


def test_a_minus_sign_that_the_font_does_not_name_is_kept():
    content = drawn([(72, 700, "Store it above ~20 degrees.")], pageCompression=0)
    unnamed = b"/Encoding<</Differences[126/minus]>>/ToUnicode 99 0 R"
    mapping = b"1 beginbfchar <7E> <0003> endbfchar"
    stream = b"99 0 obj<</Length %d>>stream\n%b\nendstream endobj\n" % (len(mapping), mapping)
    content = content.replace(b"/Encoding /WinAnsiEncoding", unnamed).replace(b"xref\n0", stream + b"xref\n0")
    assert [block.text for block in read_pdf(content)] == ["Store it above -20 degrees."]


def test_too_many_pages_are_refused():
    output = BytesIO()
    with pdfium.PdfDocument.new() as document:
        for _ in range(5_001):
            document.new_page(100, 100).close()
        document.save(output)
    with pytest.raises(UnreadableDocument, match=r"5,001 pages.*5,000.*Split"):
        read_pdf(output.getvalue())
