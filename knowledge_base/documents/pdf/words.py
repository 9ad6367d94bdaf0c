"""Reads a page's glyphs as words, each with its place, size and weight."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from itertools import pairwise
from typing import Any

import pypdfium2.raw as raw

from knowledge_base.documents.pdf.layout import Word
from knowledge_base.documents.prose import SUPERSCRIPTS

# PDFium writes a hyphen that ends a line as \x02, and no line break after it.
# A run of leader dots is a word of its own.
_WORD = re.compile(r"\.{5,}|(?:(?!\.{5})[^\s\x02])+\x02?")
_WORD_EDGE = re.compile(r"[A-Za-z,.][A-Za-z]")
_JUNK = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ue000-\uf8ff\ufeff\ufffd-\uffff\U000f0000-\U0010ffff]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_HYPHENS = {0x2010: "-", 0x2011: "-"}
_BOLD_FONT = re.compile(rb"(?i:bold|black|heavy|demi)|-Medi(?!um)|\.B$|CMBX")
_BULLET_FONT = re.compile(rb"(?i)dingbats|wingdings|webdings")


def find_words(handle: Any) -> list[re.Match[str]]:
    """Each match's positions are those of its glyphs, which PDFium's own text does not promise."""
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(raw.FPDFText_CountChars(handle)))
    text = "".join([chr(code) if code <= 0x10FFFF else "\0" for code in codes])
    return [part for word in _WORD.finditer(text) for part in _split_unspaced(handle, word)]


def text_angle(handle: Any, found: list[re.Match[str]]) -> int:
    """Most of the text decides which way is up: a wide table is often turned on an unturned page."""
    angles = Counter(_pose(handle, match.start())[0] for match in found[:: len(found) // 50 + 1])
    return max((0, 90, 180, 270), key=angles.__getitem__)


def _split_unspaced(handle: Any, word: re.Match[str]) -> list[re.Match[str]]:
    """PDFium misses the narrow spaces of an edited file, and reads a column of single digits as one word."""
    box, gaps, cuts, right, middle = raw.FS_RECTF(), [], set(), math.inf, None
    for index in range(*word.span()):
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        gaps.append(box.left - right)
        if middle is not None and box.top < middle and box.left < right - 1:
            cuts.add(index)
        right, middle = box.right, (box.top + box.bottom) / 2
    widest = max(sorted(gaps)[len(gaps) // 2], 0) + 0.1 * (box.top - box.bottom)
    text, start = word.string, word.start()
    cuts.update(i for i, gap in enumerate(gaps, start) if gap > widest and _WORD_EDGE.match(text, i - 1))
    if not cuts or _pose(handle, start)[0]:
        return [word]
    return [part for ends in pairwise([start, *sorted(cuts), word.end()]) for part in _WORD.finditer(text, *ends)]


def _pose(handle: Any, index: int) -> tuple[int, float]:
    """A glyph's angle in degrees, and its size as printed."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    size = raw.FPDFText_GetFontSize(handle, index)
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    angle = math.degrees(math.atan2(matrix.b * size, matrix.a * size))
    # Coarse, because the text layer of a scan is slightly askew.
    return round(angle / 15) * 15 % 360, max(round(abs(size) * scale, 1), 1)


def read_words(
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
            not words or abs(baseline - words[-1].baseline) > size / 2 or min(edges) > words[-1].right + 2 * size
        )
        text = "•" if starts_line and _is_symbol_bullet(match[0], font.value) else _clean(match[0])
        if not text or turn % 90:
            continue
        sign = "-" if text[0].isdigit() and _JUNK.match(match[0]) and _is_dash(handle, start, size) else ""
        bold = bool(_BOLD_FONT.search(font.value)) or raw.FPDFText_GetFontWeight(handle, start) == 700
        word = Word(text, min(edges), max(edges), baseline, size, bold, page, start)
        if not starts_line and match.string[start - 1] == "\n":
            word.attached = abs(word.left - words[-1].right) < 0.15 * size
        if word.attached and words[-1].text.isdigit() and baseline - words[-1].baseline > 0.2 * size:
            words[-1].text = words[-1].text.translate(SUPERSCRIPTS)
        if turn == angle and text != "•" and re.search("[0-9]", text):
            word.text = _raise_digits(handle, match, view, words[-1] if word.attached else word)
        word.text = sign + word.text
        (words if turn == angle else sideways).append(word)
    return words, sideways


def _is_dash(handle: Any, index: int, size: float) -> bool:
    """Fonts for mathematics often give their minus sign no meaning, and only its shape tells."""
    left, right, bottom, top = sides = [ctypes.c_double() for _ in range(4)]
    raw.FPDFText_GetCharBox(handle, index, *sides)
    return 0 < top.value - bottom.value < 0.15 * size < (right.value - left.value) / 2


def _raise_digits(handle: Any, match: re.Match[str], view: Any, base: Word) -> str:
    """The word with its superscripts kept as such, or "$5" with footnote 1 would read "$51"."""
    baselines, x, y = [], ctypes.c_double(), ctypes.c_double()
    for index in range(*match.span()):
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        baselines.append(view.on_point(x.value, y.value)[1])
    # A word that starts with its mark takes the mark's baseline, so its last glyph is the better guide.
    ground = baselines[-1] if match[0][0].isdigit() and baselines[-1] > base.baseline else base.baseline
    glyphs = zip(match[0], baselines, strict=True)
    return _clean("".join(c.translate(SUPERSCRIPTS) if ground - y > 0.2 * base.size else c for c, y in glyphs))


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
    return unicodedata.normalize("NFC", _JUNK.sub("", text).translate(_LIGATURES | _HYPHENS))
