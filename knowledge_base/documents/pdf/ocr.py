"""Reads a scanned page's picture as positioned words, so that its layout is found like that of any other page."""

import math
import re
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import Any

import numpy as np
from rapidocr import RapidOCR

from knowledge_base.documents.pdf.layout import Page, Word

LONGEST_SIDE = 2_000
"""In pixels: about 170 dpi on A4, at which 8-point type still reads."""
# Below this the engine is guessing, and a guessed figure is worse than none.
SURE = 0.85
# A box is drawn this much taller than its type's size.
BOX_HEIGHT = 1.25
TIGHT_BULLET = re.compile(r"[•·●▪■]\s*(?=\S)")


@dataclass
class _Line:
    text: str
    left: float
    right: float
    middle: float
    size: float
    ink: float


@cache
def _engine() -> Any:
    settings = {"Global.log_level": "critical", "Global.use_cls": False, "Global.text_score": 0.0}
    # A second thread would spin on the core that chat needs. Batches would pad each line to their longest.
    return RapidOCR(params={**settings, "EngineConfig.onnxruntime.intra_op_num_threads": 1, "Rec.rec_batch_num": 1})


def recognise(page: Any, number: int) -> tuple[Page, bool]:
    """The page's words, and whether all of its text was legible."""
    scale = LONGEST_SIDE / max(page.get_size())
    picture = page.render(scale=scale, grayscale=True).to_numpy().squeeze().copy()
    picture, found = _upright(picture)
    sure = [(box, text.strip()) for box, text, score in found if score >= SURE and text.strip()]
    is_legible = not any(score < SURE and len(text) > 3 for _, text, score in found)
    lines = _lines(sure, picture, scale) if sure else []
    return Page(number, picture.shape[0] / scale, _words(lines, number), [], [], []), is_legible


def _upright(picture: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """Paper goes through a scanner any way up."""
    tries = []
    for turns in (0, 2, 1, 3):
        turned = np.ascontiguousarray(np.rot90(picture, turns))
        result = _engine()(turned)
        found = (
            list(zip(result.boxes, result.txts, result.scores, strict=True)) if getattr(result, "txts", None) else []
        )
        letters = sum(len(text) for _, text, _ in found)
        level = [(text, score) for box, text, score in found if np.ptp(box[:, 0]) > np.ptp(box[:, 1])]
        legible = sum(len(text) for text, score in level if score >= 0.95)
        tries.append((legible, turned, found))
        if legible >= 0.6 * letters:
            break
    return max(tries, key=lambda attempt: attempt[0])[1:]


def _lines(found: list[tuple[np.ndarray, str]], picture: np.ndarray, scale: float) -> list[_Line]:
    skew = _skew(picture)
    level = np.array([[math.cos(skew), -math.sin(skew)], [math.sin(skew), math.cos(skew)]])
    lines = []
    for box, text in found:
        (left, top), (right, bottom) = box.min(0).astype(int), box.max(0).astype(int)
        xs, ys = (box @ level / scale).T.tolist()
        size = math.dist(box[0], box[3]) / scale / BOX_HEIGHT
        ink = float((picture[top:bottom, left:right] < 128).sum()) / max(math.dist(box[0], box[1]), 1)
        lines.append(_Line(text, min(xs), max(xs), sum(ys) / 4, size, ink))
    _even_out(lines)
    return sorted(lines, key=lambda line: (line.middle, line.left))


def _skew(picture: np.ndarray) -> float:
    """The angle along which the ink lines up best. Half a degree is enough to put a cell in the wrong row."""
    ys, xs = np.nonzero(picture[::2, ::2] < 128)

    def sharpness(angle: float) -> float:
        rows = np.bincount((ys - xs * math.tan(angle) + LONGEST_SIDE).astype(int))
        return float(np.square(np.diff(rows)).sum())

    return max((math.radians(tenths / 10) for tenths in sorted(range(-60, 61), key=abs)), key=sharpness)


def _even_out(lines: list[_Line]) -> None:
    """Layout is told from exact sizes and edges, which a picture gives only roughly."""
    for name, reach in (("left", 0.5), ("middle", 0.4)):
        start = -math.inf
        for line in sorted(lines, key=lambda line: getattr(line, name)):
            start = start if getattr(line, name) - start <= reach * line.size else getattr(line, name)
            setattr(line, name, start)
    usual = median(line.size for line in lines for _ in line.text)
    size = math.inf
    for line in sorted(lines, key=lambda line: -line.size):
        size = size if line.size > 0.8 * size else line.size
        line.size = round(size if line.size > 1.35 * usual else usual)


def _words(lines: list[_Line], number: int) -> list[Word]:
    words: list[Word] = []
    usual_ink = median(line.ink for line in lines for _ in line.text) if lines else 0
    for at, line in enumerate(lines):
        baseline = line.middle + line.size / 3
        # Capitals take more ink too, so a line too long for a heading does not count.
        bold = line.ink > 1.3 * usual_ink and len(line.text) < 50
        text, start = line.text, line.left
        if bullet := TIGHT_BULLET.match(text):
            words.append(Word("•", start, start + line.size / 3, baseline, line.size, bold, number, len(words)))
            # An item's further lines are known by starting exactly below its text.
            hanging = (below.left for below in lines[at + 1 : at + 3] if 0 < below.left - line.left < 2 * line.size)
            text, start = text[bullet.end() :], next(hanging, start + 0.7 * line.size)
        step = (line.right - start) / len(text)
        for word in re.finditer(r"\S+", text):
            left = start + step * word.start()
            right = min(start + step * (word.end() + 1) - line.size / 4, line.right)
            words.append(Word(word[0], left, right, baseline, line.size, bold, number, len(words)))
    return words
