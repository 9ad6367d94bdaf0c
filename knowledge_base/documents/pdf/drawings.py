"""The vector shapes that carry meaning for text: table rules, shading and drawn bullets."""

import ctypes
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from knowledge_base.documents.pdf.layout import Box, Word, lines_of

THICKEST_RULE = 3.1


def read_drawings(page: Any, view: Any) -> tuple[list[Box], list[tuple[Box, tuple[int, ...]]], list[Box]]:
    """The page's straight lines, its filled areas with their colours, and its dots."""
    strokes, fills, dots = [], [], []
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    colour = [ctypes.c_uint() for _ in "rgba"]
    shapes = (raw.FPDFPage_GetObject(page.raw, i) for i in range(raw.FPDFPage_CountObjects(page)))
    for path, matrix in _paths(shapes, view):
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        edges = list(_edges(path, matrix))
        if not edges:
            continue
        lefts, tops, rights, bottoms = zip(*edges, strict=True)
        box = Box(min(lefts), min(tops), max(rights), max(bottoms))
        short, long = sorted((box.right - box.left, box.bottom - box.top))
        if 2 < short <= long < min(8, 1.2 * short):
            dots.append(box)
        elif short <= THICKEST_RULE:
            strokes.append(box)
        else:
            if stroked.value:
                strokes += [edge for edge in edges if min(edge.right - edge.left, edge.bottom - edge.top) < 0.1]
            if filled.value and raw.FPDFPageObj_GetFillColor(path, *colour):
                fills.append((box, tuple(channel.value for channel in colour[:3])))
    return strokes, fills, dots


def drawn_bullets(dots: list[Box], words: list[Word]) -> list[Word]:
    """Browsers print a list's bullets as shapes, not as characters."""
    starts = [span[0] for line in lines_of(words) for span in line.spans] if dots else []
    return [
        replace(word, text="•", left=dot.left, right=dot.right, url="")
        for word in starts
        if (dot := next((dot for dot in dots if _leads(dot, word)), None))
    ]


def _leads(dot: Box, word: Word) -> bool:
    return dot.top <= word.middle <= dot.bottom and 0 < word.left - dot.right < 1.5 * word.size


def _paths(shapes: Iterator[Any], view: Any) -> Iterator[tuple[Any, Any]]:
    for shape in shapes:
        kind = raw.FPDFPageObj_GetType(shape)
        if kind not in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM):
            continue
        own = raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(shape, own)
        matrix = pdfium.PdfMatrix.from_raw(own).multiply(view)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            yield shape, matrix
        else:
            count = raw.FPDFFormObj_CountObjects(shape)
            yield from _paths(iter([raw.FPDFFormObj_GetObject(shape, i) for i in range(count)]), matrix)


def _edges(path: Any, matrix: Any) -> Iterator[Box]:
    x, y, before = ctypes.c_float(), ctypes.c_float(), None
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = matrix.on_point(x.value, y.value)
        if before and raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_MOVETO:
            yield Box(*map(min, before, point), *map(max, before, point))
        before = point
