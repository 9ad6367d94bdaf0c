"""Finds the pages that are only pictures of text, has them read, and says which were not."""

import time
from collections import defaultdict
from contextlib import closing
from importlib.util import find_spec
from typing import Any

import pypdfium2.raw as raw

from knowledge_base.documents.blocks import Block, numbers_text
from knowledge_base.documents.pdf.layout import Page

# Ingestion gives up on a document after ten minutes without progress.
OCR_SECONDS = 420
# A scanner's stamp or a page number may be real text on top of the picture.
STAMP_WORDS = 15
NOTES = {
    "no engine": "Scanned text on {pages} was not read. For OCR, run pip install 'deskhand[ocr]' and upload it again.",
    "late": "OCR ran out of time before {pages}. Upload the rest as a file of its own.",
    "unclear": "OCR left out some unclear text on {pages}.",
}


def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def read_scans(document: Any, pages: list[Page], started: float) -> list[Block]:
    """Puts what OCR reads into `pages`, and returns notes on the rest."""
    scans = [page for page in pages if len(page.words) <= STAMP_WORDS and _is_picture(document, page)]
    if len(scans) <= len(pages) / 2:  # Among pages of real text, a picture with a few words is a cover or a photo.
        scans = [page for page in scans if len(page.words) <= 1]
    faults = defaultdict(list)
    for number in (page.number for page in scans):
        if not has_ocr():
            faults["no engine"].append(number)
        elif time.monotonic() - started > OCR_SECONDS:
            faults["late"].append(number)
        else:
            from knowledge_base.documents.pdf.ocr import recognise

            with closing(document[number - 1]) as source:
                page, is_legible = recognise(source, number)
            if len(page.words) > len(pages[number - 1].words):
                pages[number - 1] = page
            if not is_legible:
                faults["unclear"].append(number)
    return [Block("unread", NOTES[why].format(pages=numbers_text("page", numbers))) for why, numbers in faults.items()]


def _is_picture(document: Any, page: Page) -> bool:
    """Images fill much of it, or it is drawn from so many shapes that they may be outlined letters."""
    with closing(document[page.number - 1]) as source:
        objects = list(source.get_objects())
        sizes = [each.get_bounds() for each in objects if each.type in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM)]
        has_image = any(each.type == raw.FPDF_PAGEOBJ_IMAGE for each in objects)
        area = sum((right - left) * (top - bottom) for left, bottom, right, top in sizes)
        width, height = source.get_size()
        return (has_image and area > 0.3 * width * height) or (not page.words and len(objects) > 100)
