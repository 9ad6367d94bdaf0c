"""An FAQ as a spreadsheet: the shop's own, QnA Maker's exports, and our export."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from knowledge_base.errors import BadImport
from knowledge_base.faq import audiences
from knowledge_base.faq.entries import LEADS_TO, MOST_WORDINGS, Audience, BadEntry, Entry, one_line, wording_key
from knowledge_base.spreadsheets import Row, read_table, write_table

EXPORTED = ["question", "answer", "other wordings", "audience", "url", "follow-ups", "button only"]
# Matched against a column's name in lower case, without spaces and punctuation.
COLUMNS = {
    "question": r"(faq)?questions?(text|1)?|q",
    "answer": r"(faq)?answers?(text|html)?|a|response|reply",
    "wordings": r"(other|alternat(iv)?e|alt|similar)(wording|question|phrasing)s?\d*|question\d+"
    r"|(wording|alternative|alternate|variant|variation|paraphrase)s?\d*",
    "audience": audiences.COLUMNS,
    "url": r"url|link",
    "follow_ups": r"followups?",
    "button_only": r"buttononly|iscontextonly",
    "prompts": r"prompts",
    "qna_id": r"qnaid",
    "metadata": r"metadata",
}
# Questions that share a shorter answer, such as "Yes, we do.", need have nothing else in common.
TELLING_ANSWER_WORDS = 5


@dataclass(frozen=True)
class Incoming:
    entry: Entry
    stated: frozenset[str]
    """The fields that the file speaks of. An existing entry keeps its others."""


@dataclass(frozen=True)
class Sheet:
    entries: list[Incoming]
    unused_columns: list[str]


@dataclass
class _Line:
    row: Row
    cells: dict[str, list[str]]
    """By the role of their column."""
    entry: Entry
    audience: Audience | None = None
    """If the row names one."""

    def get(self, role: str) -> str:
        return self.cells.get(role, [""])[0].strip()


def read_faq(name: str, content: bytes) -> Sheet:
    table = read_table(name, content, lambda cells: {"question", "answer"} <= set(map(_role, cells)))
    if table is None:
        raise BadImport("The file needs a header row with the columns 'question' and 'answer'.")
    if not table.rows:
        raise BadImport("The file has no rows below its header.")
    if len(table.rows) > MOST_WORDINGS:
        raise BadImport(f"The file has more than the limit of {MOST_WORDINGS:,} questions.")
    roles = [_role(column) for column in table.columns]
    if roles.count("answer") > 1:
        raise BadImport("The file has more than one column of answers. Rename or remove all but one.")
    lines = [_line(row, roles, table.columns) for row in table.rows]
    if "prompts" in roles:
        _link_prompts(lines)
    unused = [column for column, role in zip(table.columns, roles, strict=True) if role in (None, "metadata")]
    return Sheet(_grouped(lines), [column.strip() or "(no name)" for column in unused])


def write_faq(suffix: str, entries: Iterable[Entry]) -> bytes:
    def cells(entry: Entry) -> list[str]:
        name, *others = entry.questions
        buttons = "\n".join(entry.follow_ups), "yes" if entry.button_only else ""
        return [name, entry.answer, "\n".join(others), entry.audience, entry.url or "", *buttons]

    return write_table(suffix, EXPORTED, map(cells, entries))


def _role(column: str) -> str | None:
    return next((role for role, names in COLUMNS.items() if re.fullmatch(names, audiences.bare(column))), None)


@contextmanager
def _blaming(row: Row) -> Iterator[None]:
    try:
        yield
    except BadEntry as error:
        raise BadImport(f"{row.place}: {error}") from None


def _line(row: Row, roles: list[str | None], columns: list[str]) -> _Line:
    line = _Line(row, {}, Entry((), ""))
    for role, column, cell in zip(roles, columns, row.cells, strict=True):
        if role == "wordings" and column != EXPORTED[2]:
            cell = cell.replace("|", "\n")
        if role:
            line.cells.setdefault(role, []).append(cell)
    answer = line.get("answer")
    if line.cells.keys() & {"qna_id", "metadata"}:
        # QnA Maker writes a line break as \n, and may part a step from its number.
        answer = re.sub(r"(?m)^(\d+\.|\*) *\n+(?=\S)", r"\1 ", answer.replace("\\r", "").replace("\\n", "\n"))
    questions = (*line.cells["question"], *"\n".join(line.cells.get("wordings", [])).splitlines())
    with _blaming(row):
        line.audience = audiences.audience_of(zip(columns, row.cells, strict=True))
        details = line.audience or "public", line.get("url"), tuple(line.get("follow_ups").splitlines())
        line.entry = Entry(questions, answer, *details, audiences.truth(line.get("button_only"))).checked()
    return line


def _prompts(line: _Line) -> list[tuple[str, str]]:
    """Each one's label, and the QnaId that it leads to."""
    try:
        listed = json.loads(line.get("prompts") or "[]")
        prompts = [{name.lower(): value for name, value in each.items()} for each in listed]
        prompts.sort(key=lambda each: each.get("displayorder", 0))
        return [(one_line(each["displaytext"]), str(each["qnaid"])) for each in prompts]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise BadImport(f"{line.row.place}: Prompts is not a JSON list of QnaId and DisplayText pairs.") from None


def _link_prompts(lines: list[_Line]) -> None:
    """Turns QnA Maker's prompts into follow-ups, which name their entry by its question."""
    prompts = [_prompts(line) for line in lines]
    parents: dict[str, str] = {}
    for line, own in zip(lines, prompts, strict=True):
        for _, to in own:
            parents.setdefault(to, line.entry.questions[0])
    uses = Counter(key for key, _ in {(wording_key(line.entry.questions[0]), line.entry.answer) for line in lines})
    names: dict[str, str] = {}
    for line in lines:
        name, *others = line.entry.questions
        # A tree may have a "Yes" on every branch.
        if uses[wording_key(name)] > 1 and (parent := parents.get(line.get("qna_id"))):
            line.entry = replace(line.entry, questions=(f"{parent}: {name}", *others))
        names.setdefault(line.get("qna_id"), line.entry.questions[0])
    for line, own in zip(lines, prompts, strict=True):
        if missing := [to for _, to in own if to not in names]:
            raise BadImport(f"{line.row.place}: A prompt leads to QnaId {missing[0][:40]}, which no row has.")
        follow_ups = tuple(names[to] if label in ("", names[to]) else label + LEADS_TO + names[to] for label, to in own)
        with _blaming(line.row):
            line.entry = replace(line.entry, follow_ups=follow_ups).checked()


def _grouped(lines: list[_Line]) -> list[Incoming]:
    """Rows that give one answer to several wordings make one entry."""
    groups: dict[object, tuple[_Line, list[str]]] = {}
    seen: dict[str, _Line] = {}
    for line in lines:
        rest, questions = replace(line.entry, questions=()), []
        for question in line.entry.questions:
            first = seen.setdefault(wording_key(question), line)
            if replace(first.entry, questions=()) != rest:
                clash = f"'{question[:80]}' is also in row {first.row.number}, with another answer or other details"
                raise BadImport(f"{line.row.place}: {clash}. Reword or remove one of them.")
            if first is line:
                questions.append(question)
        is_telling = "wordings" not in line.cells and len(rest.answer.split()) >= TELLING_ANSWER_WORDS
        if questions:
            key = rest, line.get("qna_id") or is_telling or line.row.place
            groups.setdefault(key, (line, []))[1].extend(questions)
    return [Incoming(replace(line.entry, questions=tuple(own)), _stated(line)) for line, own in groups.values()]


def _stated(line: _Line) -> frozenset[str]:
    fields = {"wordings": "questions", "prompts": "follow_ups"}
    stated = {fields.get(role, role) for role in line.cells} - {"audience"}
    return frozenset(stated | {"audience"} if line.audience else stated)
