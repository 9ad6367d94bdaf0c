import io
from datetime import date, datetime, time
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font

from knowledge_base.documents import delimited
from knowledge_base.documents.formats import reader_for
from knowledge_base.documents.sections import build_sections
from knowledge_base.errors import BadImport, UnreadableDocument
from knowledge_base.spreadsheets import read_table, write_table

CLEAN = 'Name,Price,Note\nCafé racer,£5,"Light, fast"\nTourer,007,It’s long\n'
CELLS = [["Café racer", "£5", "Light, fast"], ["Tourer", "007", "It’s long"]]
SEMICOLONS = "Name;Price;Note\nCafé racer;£5;Light, fast\nTourer;007;It’s long\n"
SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "Unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "semicolons": SEMICOLONS.encode(),
    "sep line": f"sep=;\r\n{SEMICOLONS}".encode(),
    "code fence": f"```csv\n{CLEAN}```\n".encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n").encode(),
    "empty columns": "".join(f";{line};;\n" for line in SEMICOLONS.splitlines()).encode(),
    "repeated header": CLEAN.replace("Tourer", "Name,Price,Note\nTourer").encode(),
}


def table(content, name="a.csv"):
    return read_table(name, content if isinstance(content, bytes) else content.encode(), lambda cells: "name" in cells)


def workbook(prepare=None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if prepare:
        prepare(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def document(content, name="a.xlsx"):
    blocks = reader_for(name)(content if isinstance(content, bytes) else content.encode())
    return [(each.headings, each.text) for each in build_sections(block for block in blocks if block.kind != "unread")]


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    found = table(saved)
    assert (found.columns, [row.cells for row in found.rows]) == (["Name", "Price", "Note"], CELLS)
    assert document(saved, "a.csv") == [
        ((), "Name: Café racer; Price: £5; Note: Light, fast\nName: Tourer; Price: 007; Note: It’s long")
    ]


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    found = table('sep=;\nName\nPrices, spring\n\nNAME ;Note\nA;"two\nlines"\n\nB\n')
    assert found.columns == ["NAME ", "Note"]
    assert [(row.number, row.cells) for row in found.rows] == [(5, ["A", "two\nlines"]), (7, ["B", ""])]


def test_tsv_without_quoting_keeps_its_quotation_marks():
    assert table('Name\tNote\n"Pro" bike\t26" wheel\n').rows[0].cells == ['"Pro" bike', '26" wheel']


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", workbook(One=[["a", "b"]])])
def test_without_a_header_there_is_no_table(content):
    assert table(content) is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"name,price\nA,1\nB,1,5\n", "Row 3 has more cells"),
        (b'name,price\nA,1\n"B,2\nC,3\n', "Row 3 .* quotation marks"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\0", "binary"),
        (workbook(One=[["name"], ["A"]])[:-40], "damaged"),
        (workbook(One=[["name", "price"], ["A", "=1+1"]]), "B2 was saved without its result"),
        (workbook(Bikes=[["name", "size"], ["A"]], Suppliers=[["name", "cost"], ["B"]]), "'Bikes' and 'Suppliers'"),
    ],
    ids=["stray comma", "open quote", "picture", "cut short", "formula", "two sheets"],
)
def test_a_bad_file_names_the_cause(content, cause):
    with pytest.raises(BadImport, match=cause):
        table(content)


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(delimited, "MOST_ROWS", 3)
    with pytest.raises(BadImport, match="more than 3 rows"):
        table("name\na\nb\nc\n")


def test_sheets_with_the_same_columns_are_joined_and_hidden_ones_are_not():
    def prepare(book):
        book["Old"].sheet_state = "hidden"
        book["Bikes"].merge_cells("B2:B3")
        book["Notes"]["XFD1048576"] = "stray"

    header = ["Name", "Kind"]
    sheets = {"Bikes": [header, ["A", "Road"], ["B"]], "Old": [header, ["X"]], "Bells": [[], header, ["C", "Bell"]]}
    found = table(workbook(prepare, Notes=[["Read me"]], **sheets), "a.xlsx")
    assert [row.cells for row in found.rows] == [["A", "Road"], ["B", "Road"], ["C", "Bell"]]
    assert found.rows[-1].place == "Row 3 of the sheet 'Bells'"


def test_cells_read_as_excel_shows_them():
    cases = [
        (0.1 + 0.2, "General", "0.3"),
        (5012345678900, "General", "5012345678900"),
        (5012345678900, "0.00E+00", "5012345678900"),
        (123, "00000", "00123"),
        (5550100, "000\\-0000", "555-0100"),
        (0.2, "0%", "20%"),
        (0.125, "0.0%", "12.5%"),
        (2.675, "0.00", "2.68"),
        (1299.9, '"£"#,##0.00', "£1299.90"),
        (-5, "#,##0.00\\ [$€-407];[Red]\\-#,##0.00\\ [$€-407]", "-5.00 €"),
        (19.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$19.50"),
        (2.5, '0.## "kg"', "2.5 kg"),
        (7, "@", "7"),
        (True, "General", "TRUE"),
        (date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
        (date(2024, 3, 5), "mmm-yy", "March 2024"),
        (datetime.fromisoformat("2024-03-05 14:30"), "d/m/yy h:mm", "2024-03-05 14:30"),
        (time(9), "h:mm AM/PM", "09:00"),
        ("#N/A", "General", ""),
    ]

    def prepare(book):
        for number, (_, number_format, _) in enumerate(cases, 2):
            book["One"].cell(number, 2).number_format = number_format

    found = table(workbook(prepare, One=[["name", "value"], *(["x", value] for value, _, _ in cases)]))
    assert [row.cells[1] for row in found.rows] == [shown for _, _, shown in cases]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_an_export_holds_no_formula_and_imports_unchanged(suffix):
    rows = [
        ["=1+1", "'=2"],
        ["@SUM(A1)", "-5"],
        ["+44 20", " =3"],
        ["- a\r\n- b", '"é";\t,'],
        ["'tis", "007"],
        ["x", ""],
    ]
    content = write_table(suffix, ["Name", "=Note"], rows)
    found = table(content, f"a{suffix}")
    assert (found.columns, [row.cells for row in found.rows]) == (["Name", "=Note"], rows)
    if suffix == ".xlsx":
        assert not any(cell.data_type == "f" for row in load_workbook(io.BytesIO(content)).active for cell in row)
        assert b"<f>" not in ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    else:
        assert all(f"\"'{cell}" in content.decode() for cell in ("=Note", "=1+1", "@SUM", "+44", " =3", "- a"))


def test_a_workbook_as_a_document_says_only_what_is_visible():
    def prepare(book):
        sheet = book["Delivery"]
        sheet.column_dimensions["C"].hidden = sheet.row_dimensions[5].hidden = True
        sheet["A4"].hyperlink = "https://example.com/fr"
        for cell in (*sheet[3], *sheet[7]):
            cell.font = Font(bold=True)

    rows = [["Rates"], [], ["Country", "Days", "Cost"], ["France", 3, 2], ["Mars", 900, 1], [], ["Extra", "Charge"]]
    content = workbook(prepare, Delivery=[*rows, ["Gift wrap", "Free"]], Sheet2=[["Colour", "Red"], ["Weight", "2 kg"]])
    assert document(content) == [
        (("Delivery",), "Rates\nCountry: France; Days: 3\nExtra: Gift wrap; Charge: Free"),
        ((), "Colour: Red\nWeight: 2 kg"),
    ]
    blocks = reader_for("a.xlsx")(content)
    assert [link for block in blocks for link in block.links] == [(9, 15, "https://example.com/fr")]
    assert ["hidden rows" in block.text for block in blocks if block.kind == "unread"] == [True]


def test_questions_in_a_document_become_sections():
    rows = 'Question,Answer,QnaId\nHow?,"<p>So:</p><ol><li>Call</li></ol>",1\nWhy?,**Why?**\\n\\nBecause.,2\n'
    assert document(rows, "a.csv") == [(("How?",), "So:\n1. Call"), (("Why?",), "Because.")]


def test_a_document_keeps_decimal_commas_and_refuses_stray_ones():
    assert document("Prices, spring\nCountry;Kilos\nFrance;1,5\nSpain;2,5\n", "a.csv") == [
        ((), "Prices, spring\nCountry: France; Kilos: 1,5\nCountry: Spain; Kilos: 2,5")
    ]
    with pytest.raises(UnreadableDocument, match="Row 3 has more cells"):
        document("Name,Price\nA,1\nB,1,5\n", "a.csv")


def test_a_header_may_have_two_tiers_or_a_row_of_units():
    tiers = [["Bike", "Price"], ["Name", "Net", "Gross"], ["Tourer", 5, 6]]
    assert document(workbook(lambda book: book["Sheet1"].merge_cells("B1:C1"), Sheet1=tiers)) == [
        ((), "Bike Name: Tourer; Price Net: 5; Price Gross: 6")
    ]
    assert document("Name,Price,Note\n,$,\nTourer,5,Long\n", "a.csv") == [
        ((), "Name: Tourer; Price ($): 5; Note: Long")
    ]


def test_no_cell_holds_a_nul():
    long = "A touring bike. " * 20
    assert table(f"name\n{long}\0\n").rows[0].cells == [long]
    assert table(workbook(One=[["name"], ["A_x0000__xD83D_"]])).rows[0].cells == ["A"]
