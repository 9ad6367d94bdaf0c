"""Opens the file with PDFium and takes each page's words and links from it."""

import ctypes
import threading
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.pdf.drawings import drawn_bullets, read_drawings
from knowledge_base.documents.pdf.layout import Box, Page, letters_of
from knowledge_base.documents.pdf.scans import read_scans
from knowledge_base.documents.pdf.words import find_words, read_words, text_angle
from knowledge_base.errors import UnreadableDocument

MAX_PAGES = 5_000
Outline = dict[tuple[int, str], int]
"""The level of each bookmark, by its page and the letters of its title."""

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.Lock()


def extract(content: bytes, started: float) -> tuple[list[Page], Outline, list[Block]]:
    """Also returns notes on the pages that were not read."""
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(content)) as document:
            if len(document) > MAX_PAGES:
                raise UnreadableDocument(
                    f"The PDF has {len(document):,} pages, and the limit is {MAX_PAGES:,}. Split it into smaller files."
                )
            pages = [_read_page(document, index) for index in range(len(document))]
            outline = _read_outline(document)
            notes = read_scans(document, pages, started)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableDocument(
                "The PDF is password-protected. Save a copy without the password and upload that."
            ) from error
        raise UnreadableDocument(
            "The file is damaged or is not a PDF. Export it again from the original and upload that."
        ) from error
    if not any(page.words for page in pages):
        cause = " ".join(note.text for note in notes)
        raise UnreadableDocument(cause or "The PDF holds no text. Check that it is the right one.")
    return pages, outline, notes


def _read_outline(document: Any) -> Outline:
    outline = {}
    for bookmark in document.get_toc():
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            outline[index + 1, letters_of(bookmark.get_title())] = bookmark.level + 1
    return outline


def _read_page(document: Any, index: int) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as glyphs:
        found = find_words(glyphs.raw)
        angle = text_angle(glyphs.raw, found)
        view = pdfium.PdfMatrix().rotate(angle).scale(1, -1)
        left, top, right, bottom = view.on_rect(*page.get_bbox())
        view = view.translate(-left, -top)
        words, sideways = read_words(glyphs.raw, found, view, angle, index + 1)
        words = list(filter(Box(0, 0, right - left, bottom - top).holds, words))
        for box, url in _read_links(document, page, view):
            for word in filter(box.holds, words):
                word.url = url
        strokes, fills, dots = read_drawings(page, view)
    return Page(index + 1, bottom - top, words + drawn_bullets(dots, words), strokes, fills, sideways)


def _read_links(document: Any, page: Any, view: Any) -> list[tuple[Box, str]]:
    links = []
    position, link, area, quad = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF(), raw.FS_QUADPOINTSF()
    while raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        address = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0) + 1)
        raw.FPDFAction_GetURIPath(document, action, address, len(address))
        url = address.value.decode(errors="replace").strip()
        if not url.lower().startswith(("http://", "https://", "mailto:")):
            continue
        # A wrapped link may mark its part of each line; its rectangle then covers other words too.
        parts = []
        for index in range(raw.FPDFLink_CountQuadPoints(link)):
            raw.FPDFLink_GetQuadPoints(link, index, quad)
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            parts.append((min(xs), min(ys), max(xs), max(ys)))
        raw.FPDFLink_GetAnnotRect(link, area)
        for part in parts or [(area.left, area.bottom, area.right, area.top)]:
            links.append((Box(*view.on_rect(*part)), url))
    return links
