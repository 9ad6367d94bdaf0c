"""Times each format's reader on generated files of two sizes: python -m benchmarks.formats"""

import io
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import pypdfium2 as pdfium
from docx import Document
from pptx import Presentation

from knowledge_base.documents.formats import reader_for
from knowledge_base.documents.pdf.scans import has_ocr
from knowledge_base.documents.sections import build_sections
from knowledge_base.spreadsheets import read_table, write_table

SENTENCES = "Order {0} ships within two working days. We send its tracking number as soon as we have it. " * 3
COLUMNS = ["name", "code", "price", "stock", "colour", "size", "weight", "description"]


def _saved(document: Any) -> bytes:
    document.save(file := io.BytesIO())
    return file.getvalue()


def _table(suffix: str, count: int) -> bytes:
    rows = ([f"Bike {n}", f"B{n}", f"{n % 900}.50", str(n % 9), "red", "M", "9 kg", "A bike."] for n in range(count))
    return write_table(suffix, COLUMNS, rows)


def _documents(topics: int) -> Iterator[tuple[str, bytes]]:
    texts = [(f"Topic {n}", SENTENCES.format(n)) for n in range(topics)]
    yield ".md", "".join(f"# {title}\n\n{text}\n\n" for title, text in texts).encode()
    yield ".html", "".join(f"<div class=a><h2>{title}</h2><p>{text}</p></div>" for title, text in texts).encode()
    document, deck, file = Document(), Presentation(), io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for title, text in texts:
            document.add_heading(title)
            document.add_paragraph(text)
            shapes = deck.slides.add_slide(deck.slide_layouts[1]).placeholders
            shapes[0].text, shapes[1].text = title, text
            archive.writestr(f"{title}.md", f"# {title}\n\n{text}")
    yield from ((".docx", _saved(document)), (".pptx", _saved(deck)), (".zip", file.getvalue()))
    yield from ((suffix, _table(suffix, 3 * topics)) for suffix in (".csv", ".xlsx"))


def _scan() -> bytes:
    """A page of the sample shop's manual, as a picture."""
    page = pdfium.PdfDocument("bot/demo/documents/owners-manual.pdf")[2]
    page.render(scale=3).to_pil().save(file := io.BytesIO(), "PDF", resolution=216)
    return file.getvalue()


def _words(suffix: str, content: bytes) -> int:
    return sum(len(section.text.split()) for section in build_sections(reader_for(f"a{suffix}")(content)))


def _rows(suffix: str, content: bytes) -> int:
    table = read_table(f"a{suffix}", content, lambda cells: "name" in cells)
    return len(table.rows) if table else 0


def _report(label: str, unit: str, work: Callable[[], int]) -> None:
    started = time.process_time()
    count = work()
    seconds = time.process_time() - started
    print(f"| {label} | {count:,} {unit} | {seconds:.2f} s | {count / seconds:,.0f} {unit}/s |", flush=True)


def main() -> None:
    for suffix, content in _documents(1):
        _words(suffix, content)  # Imports the parser.
    for topics in (100, 1_000):
        for suffix, content in _documents(topics):
            _report(suffix, "words", partial(_words, suffix, content))
    for suffix in (".csv", ".xlsx"):
        _report(f"{suffix} import", "rows", partial(_rows, suffix, _table(suffix, 100_000)))
    if has_ocr():
        _report("scanned page", "words", partial(_words, ".pdf", _scan()))


if __name__ == "__main__":
    main()
