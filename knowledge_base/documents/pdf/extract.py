"""Opens the file with PDFium and takes each page's words and links from it."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from knowledge_base.documents.pdf.drawings import drawn_bullets, read_drawings
from knowledge_base.documents.pdf.layout import Box, Page, Word, letters_of
from knowledge_base.errors import UnreadableDocument

MAX_PAGES = 5_000
Outline = dict[tuple[int, str], int]
"""The level of each bookmark, by its page and the letters of its title."""

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.Lock()
# PDFium writes a hyphen that ends a line as \x02, and no line break after it.
_WORD = re.compile(r"[^\s\x02]+\x02?")
_JUNK = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ue000-\uf8ff\ufeff\ufffd-\uffff\U000f0000-\U0010ffff]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_BOLD_FONT = re.compile(rb"(?i:bold|black|heavy|demi)|-Medi(?!um)|\.B$|CMBX")
_BULLET_FONT = re.compile(rb"(?i)dingbats|wingdings|webdings")


def extract(content: bytes) -> tuple[list[Page], Outline]:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(content)) as document:
            if len(document) > MAX_PAGES:
                raise UnreadableDocument(
                    f"The PDF has {len(document):,} pages, and the limit is {MAX_PAGES:,}. "
                    "Split it into smaller files."
                )
            pages = [_read_page(document, index) for index in range(len(document))]
            outline = _read_outline(document)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableDocument(
                "The PDF is password-protected. Save a copy without the password and upload that."
            ) from error
        raise UnreadableDocument(
            "The file is damaged or is not a PDF. Export it again from the original and upload that."
        ) from error
    if not any(page.words for page in pages):
        raise UnreadableDocument(
            "The PDF holds no text, so it is probably a scan. It needs OCR (text recognition) first: "
            "run it through an OCR program and upload the result."
        )
    return pages, outline


def _read_outline(document: Any) -> Outline:
    outline = {}
    for bookmark in document.get_toc():
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            outline[index + 1, letters_of(bookmark.get_title())] = bookmark.level + 1
    return outline


def _read_page(document: Any, index: int) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as glyphs:
        handle, count = glyphs.raw, glyphs.count_chars()
        text = "".join([chr(min(raw.FPDFText_GetUnicode(handle, i), 0x10FFFF)) for i in range(count)])
        found = list(_WORD.finditer(text))
        # Most of the text decides which way is up: a wide table is often turned on an unturned page.
        angles = Counter(_pose(handle, match.start())[0] for match in found[:: len(found) // 50 + 1])
        angle = max((0, 90, 180, 270), key=angles.__getitem__)
        view = pdfium.PdfMatrix().rotate(angle).scale(1, -1)
        left, top, _, bottom = view.on_rect(*page.get_bbox())
        view = view.translate(-left, -top)
        words, sideways = _read_words(handle, found, view, angle, index + 1)
        for box, url in _read_links(document, page, view):
            for word in filter(box.holds, words):
                word.url = url
        strokes, fills, dots = read_drawings(page, view)
    return Page(index + 1, bottom - top, words + drawn_bullets(dots, words), strokes, fills, sideways)


def _pose(handle: Any, index: int) -> tuple[int, float]:
    """A glyph's angle in degrees, and its size as printed."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    size = raw.FPDFText_GetFontSize(handle, index)
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    angle = math.degrees(math.atan2(matrix.b * size, matrix.a * size))
    # Coarse, because the text layer of a scan is slightly askew.
    return round(angle / 15) * 15 % 360, max(round(abs(size) * scale, 1), 1)


def _read_words(
    handle: Any, found: list[re.Match[str]], view: Any, angle: int, page: int
) -> tuple[list[Word], list[Word]]:
    """The upright words, and those at a right angle to them. Diagonal text is a watermark."""
    words: list[Word] = []
    sideways: list[Word] = []
    first, last, x, y = raw.FS_RECTF(), raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    font = ctypes.create_string_buffer(256)
    for match in found:
        start = match.start()
        turn, size = _pose(handle, start)
        raw.FPDFText_GetFontInfo(handle, start, font, len(font), None)
        raw.FPDFText_GetCharOrigin(handle, start, x, y)
        raw.FPDFText_GetLooseCharBox(handle, start, first)
        raw.FPDFText_GetLooseCharBox(handle, match.end() - 1, last)
        corners = (
            (first.left, first.top),
            (first.right, first.bottom),
            (last.left, last.top),
            (last.right, last.bottom),
        )
        edges = [view.a * across + view.c * up + view.e for across, up in corners]
        baseline = view.on_point(x.value, y.value)[1]
        starts_line = (
            not words
            or abs(baseline - words[-1].baseline) > size / 2
            or min(edges) > words[-1].right + 2 * size
        )
        text = "•" if starts_line and _is_symbol_bullet(match[0], font.value) else _clean(match[0])
        if not text or turn % 90:
            continue
        bold = bool(_BOLD_FONT.search(font.value)) or raw.FPDFText_GetFontWeight(handle, start) == 700
        word = Word(text, min(edges), max(edges), baseline, size, bold, page, start)
        if not starts_line and match.string[start - 1] != " ":
            word.attached = abs(word.left - words[-1].right) < 0.15 * size
        (words if turn == angle else sideways).append(word)
    return words, sideways


def _is_symbol_bullet(text: str, font: bytes) -> bool:
    # Symbol fonts map to U+F0xx; \x7f is an unused WinAnsi code, shown as a bullet; Word's is a Courier "o".
    return len(text) == 1 and (
        "\uf020" <= text <= "\uf0ff"
        or text == "\x7f"
        or (text == "o" and b"Courier" in font)
        or bool(_BULLET_FONT.search(font))
    )


def _clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = re.sub("[\x02\xad]$", "-", text).replace("\xad", "")
    return unicodedata.normalize("NFC", _JUNK.sub("", text).translate(_LIGATURES))


def _read_links(document: Any, page: Any, view: Any) -> list[tuple[Box, str]]:
    links = []
    position, link, area = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        address = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0) + 1)
        raw.FPDFAction_GetURIPath(document, action, address, len(address))
        url = address.value.decode(errors="replace").strip()
        if url.lower().startswith(("http://", "https://", "mailto:")) and raw.FPDFLink_GetAnnotRect(
            link, area
        ):
            links.append((Box(*view.on_rect(area.left, area.bottom, area.right, area.top)), url))
    return links
