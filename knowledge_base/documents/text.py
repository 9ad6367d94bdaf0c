"""Plain text, whose headings and lists show only in its layout."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from knowledge_base.documents.blocks import Block
from knowledge_base.documents.prose import WRAPPED_WIDTH
from knowledge_base.errors import UnreadableDocument

ITEM = re.compile(r"(\s*)(?:[-*•–]|(\d{1,3})[.)])\s+(.+)")
RULE = re.compile(r"\s*([-=_*~])\1{2,}\s*")
HEADING_WORDS = 8
# What Windows, Excel and Notepad save for Western languages. Given more to choose from, detection reads "£" as "Ł".
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# Any bytes pass for Windows-1252, but no Western text has these: "canÕt", "cafŽ", "Wroc³aw", "Êðóæêà".
GARBLED = re.compile(
    r"[a-z\d][À-ÄÇ-ÖÙ-ÞŠŽŒ]|[.!?]Ó(?!\w)|[a-z][³¹¾¿§‡‰][a-z]|[Ÿˆ]|(?<!\w)[ÐÑÛ](?![^\W\d])|\d¡|\bz³|£ó|â€|[à-öø-ÿ]{4}"
)
ADVICE = "Save it again with the encoding UTF-8, which Excel calls CSV UTF-8."


def decoded(content: bytes, names_its_encoding: bool = False) -> str:
    import chardet

    encodings = None if names_its_encoding else ENCODINGS
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=encodings, no_match_encoding=None)
    try:
        text = content.decode(found["encoding"] or "")
    except (LookupError, UnicodeDecodeError):
        raise UnreadableDocument(f"The file holds binary data, or text in an unknown encoding. {ADVICE}") from None
    if found["encoding"] == "Windows-1252" and (fault := GARBLED.search(text)):
        words = " ".join(text[max(0, fault.start() - 10) : fault.end() + 10].replace("\0", "").split())
        raise UnreadableDocument(f"The file is in an encoding such as Mac Roman, and would read '{words}'. {ADVICE}")
    # Some exports pad with NUL, which PostgreSQL cannot store.
    return unicodedata.normalize("NFC", text.replace("\0", ""))


def read_text(content: bytes) -> list[Block]:
    lines = "\n".join(decoded(content).splitlines())
    groups = [group.split("\n") for group in re.split(r"\n(?:[^\S\n]*\n)+", lines.strip("\n")) if group.strip()]
    return [block for at, group in enumerate(groups, 1) for block in _blocks(group, last=at == len(groups))]


def _blocks(lines: list[str], last: bool) -> Iterator[Block]:
    title = " ".join(lines[0].split())
    if len(lines) > 1 and RULE.fullmatch(lines[1]):
        yield Block("heading", title, level=1 if "=" in lines[1] else 2)
        lines = lines[2:]
    elif _looks_like_heading(title) and (_is_prose(lines[1]) if len(lines) > 1 else not last):
        yield Block("heading", title, level=2 if title.isupper() else 3)
        lines = lines[1:]

    blocks: list[Block] = []
    previous = ""
    for line in (line for line in lines if line.strip() and not RULE.fullmatch(line)):
        words = " ".join(line.split())
        if item := ITEM.fullmatch(line):
            indent, number, text = item.groups()
            marker = f"{number}." if number else "-"
            blocks.append(Block("item", " ".join(text.split()), level=1 + (len(indent) > 2), marker=marker))
        elif blocks and (len(previous) >= WRAPPED_WIDTH or words[0].islower()):
            blocks[-1] = replace(blocks[-1], text=f"{blocks[-1].text} {words}")
        else:
            blocks.append(Block("paragraph", words))
        previous = line.rstrip()
    yield from blocks


def _looks_like_heading(line: str) -> bool:
    """A short line that is not a sentence, a list item or a fact such as "Phone: 555 0100"."""
    short = len(line.split()) <= HEADING_WORDS and len(line) < WRAPPED_WIDTH
    return short and line[:1].isupper() and line[-1] not in ".,;!" and not re.search(r"[:@]|\d\d", line)


def _is_prose(line: str) -> bool:
    return bool(ITEM.fullmatch(line)) or (line[:1].isupper() and not _looks_like_heading(line.strip()))
