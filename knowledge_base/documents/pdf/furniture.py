"""Drops what only helps to leaf through paper: running headers, footers, page numbers and contents."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from knowledge_base.documents.pdf.layout import Line, Page, letters_of, usual_size

# Shares of the page's height. Body text may start within the margin zone, but hardly within the edge.
MARGIN, EDGE = 0.15, 0.08
_PAGE_LABEL = re.compile(r"(?i)\bpage (\d+|[ivx]+)\b( (of|/) \d+)?")
_PAGE_NUMBER = re.compile(r"[-–—]? ?(?:(\d{1,4})|[ivx]{1,5})(?: ?(?:of|/) ?\d+)? ?[-–—]?")
_ENTRY = re.compile(r"(.*?[^\s.·…_])([\s.·…_]+)(\d{1,4}|[ivx]{1,5})")
_LEADER = re.compile(r"(\. ?){5}")
_CONTENTS_TITLES = {"contents", "tableofcontents"}
# Enough to tell titles apart, and few enough to fit the first line of a wrapped one.
_TITLE_LETTERS = 20


def drop_running_lines(pages: list[Page]) -> None:
    body_size = usual_size(word for page in pages for word in page.words)
    margins = [(page, lines) for page in pages for lines in _margins(page)]
    pages_with: dict[object, set[int]] = defaultdict(set)
    for page, lines in margins:
        for line in lines:
            for signature in _signatures(line, page, body_size):
                pages_with[signature].add(page.number)
    for page, lines in margins:
        for line in lines:
            repeats = max((pages_with[key] for key in _signatures(line, page, body_size)), key=len)
            # Two sightings prove little, and large type may be a section's title: the first one stays.
            certain = len(repeats) >= 3 and (line.size <= body_size or len(repeats) > len(pages) / 2)
            if not (certain or page.number > min(repeats) or _is_page_number(line, len(pages))):
                break
            if len(page.lines) > 1 or page.number > 1:
                page.lines.remove(line)


def _margins(page: Page) -> list[list[Line]]:
    """The lines that stand apart from the body at the top and at the bottom, outermost first."""
    margins = []
    for lines, edge in ((page.lines, 0.0), (page.lines[::-1], page.height)):
        count = 0
        for index, line in enumerate(lines[:3]):
            depth = max(abs(word.baseline - edge) for word in line.words) / page.height
            if depth > (EDGE if line.text.endswith((".", "?", "!")) and "©" not in line.text else MARGIN):
                break
            if _stands_apart(line, lines[index + 1 : index + 3]):
                count = index + 1
        margins.append(lines[:count])
    return margins


def _stands_apart(line: Line, inner: list[Line]) -> bool:
    if not inner:
        return True
    gap = abs(inner[0].baseline - line.baseline)
    if len(inner) == 2 and len(line.spans) == len(inner[0].spans) > 1:
        # A table's header also repeats, but keeps the spacing of its rows.
        return gap > 1.5 * abs(inner[1].baseline - inner[0].baseline)
    return gap > 1.6 * min(line.size, inner[0].size)


def _signatures(line: Line, page: Page, body_size: float) -> list[object]:
    """What a running line shares with its repeats: its place, and its text or a number that counts pages."""
    place = round(line.baseline / 4), round((page.height - line.baseline) / 4)
    height = place[line.baseline > page.height / 2]
    text = _PAGE_LABEL.sub("", line.text)
    signatures: list[object] = [(height, text)]
    if line.size <= 1.1 * body_size:
        for number in re.finditer(r"\b\d{1,4}\b", text):
            offset = int(number[0]) - page.number
            alone = any([word.text for word in span] == [number[0]] for span in line.spans)
            signatures.append((height, offset, "" if alone else text[: number.start()] + text[number.end() :]))
    return signatures


def _is_page_number(line: Line, page_count: int) -> bool:
    number = _PAGE_NUMBER.fullmatch(line.text)
    return bool(_PAGE_LABEL.fullmatch(line.text) or (number and int(number[1] or 0) <= page_count))


def drop_contents(columns: list[list[Line]]) -> list[list[Line]]:
    """Contents are told from a price list by their numbers leading to pages that bear their titles."""
    lines = [line for column in columns for line in column]
    pages_with: dict[str, set[int]] = defaultdict(set)
    for line in lines:
        pages_with[_title_key(line.text)].add(line.page)
    dropped: set[Line] = set()
    for run in _entry_runs(lines):
        first, last = run[0][0], run[-1][0]
        offsets = Counter(
            page - number
            for index, title, number in run
            for page in pages_with[_title_key(title)]
            if page >= lines[index].page
        )
        found = max(offsets.values(), default=0)
        titled = first > 0 and letters_of(lines[first - 1].text) in _CONTENTS_TITLES
        leaders = all(_LEADER.search(lines[index].text) for index, _, _ in run)
        if found >= max(3, len(run) / 2) or (titled and len(run) > 1 and (leaders or offsets.total() >= len(run) / 2)):
            dropped.update(lines[first - titled : last + 1])
    return [kept for column in columns if (kept := [_without_leaders(line) for line in column if line not in dropped])]


def _without_leaders(line: Line) -> Line:
    """What is left of the line reads as a table's row."""
    words = [word for word in line.words if word.text.strip(".")]
    return Line(words) if words and not line.table and _LEADER.search(line.text) else line


def _title_key(text: str) -> str:
    return re.sub(r"^(chapter|appendix)?\d*", "", letters_of(text))[:_TITLE_LETTERS] or text


def _entry_runs(lines: list[Line]) -> list[list[tuple[int, str, int]]]:
    """Runs of lines that end in rising numbers, each as its index, title and number."""
    entries = [
        (index, match[1], int(match[3]) if match[3].isdigit() else 0)
        for index, line in enumerate(lines)
        if line.text[-1] in "0123456789ivx"
        and not line.table
        and (match := _ENTRY.fullmatch(line.text))
        and (len(line.spans) > 1 or len(match[2]) > 2)
    ]
    runs = [entries[:1]] if entries else []
    for before, entry in pairwise(entries):
        # A wrapped title or the name of a part may come between two entries; a sentence may not.
        between = lines[before[0] + 1 : entry[0]]
        if entry[2] < before[2] or len(between) > 2 or any(line.table or line.text[-1] == "." for line in between):
            runs.append([])
        runs[-1].append(entry)
    return runs
