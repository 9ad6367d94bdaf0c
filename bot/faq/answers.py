"""Writes an admin's own text as a reply's Markdown. Paragraphs, lists, bold and links work, and the rest stays text."""

import re
from urllib.parse import quote

from bot.markup import BLOCK_OPENING, as_markdown, escaped
from knowledge_base.documents.sections import build_sections
from knowledge_base.documents.web.markup import read_fragment

# An answer that only mentions a tag, as in "wrap it in <b>", is not HTML.
HTML = re.compile(r"\A<(?:p|div|[ou]l|h[1-6]|table|span)\b[^<>]*>|<a\s[^<>]*href=[^<>]*>[^<>]*</a>|<br\s*/?>\S", re.I)
LINE = re.compile(
    r"(?P<indent>\s*)(?:(?P<bullet>[-*•+])\s+|(?P<number>\d{1,3})[.)]\s+|(?P<heading>#{1,6})\s+)?(?P<words>.*)"
)
INLINE = re.compile(
    r"\*\*(?P<bold>[^*\s](?:[^*]*[^*\s])?)\*\*"
    r"|!?\[(?P<label>[^\[\]]*)\]\((?P<address>(?:https?://|mailto:)(?:[^\s()]|\([^\s()]*\))+)(?: \"[^\"]*\")?\)"
    r"|(?P<bare>https?://(?:[^\s()<>\"]|\([^\s()]*\))+(?<![.,;:!?'*\]]))"
)
MARKUP = re.compile(r"\\(.)|\*\*|\[|\]\([^)]*\)")


def as_reply(text: str) -> str:
    return (HTML.search(text) and _from_html(text)) or _from_markdown(text)


def as_quote(reply: str) -> str:
    """The words of what `as_reply` wrote."""
    return MARKUP.sub(lambda found: found[1] or "", reply)


def _from_html(text: str) -> str:
    parts: list[str] = []
    shown: tuple[str, ...] = ()
    for section in build_sections(read_fragment(text)):
        parts += [f"**{escaped(heading)}**" for heading in section.headings if heading and heading not in shown]
        parts.append(as_markdown(section, range(len(section.units))))
        shown = section.headings
    return "\n\n".join(parts)


def _from_markdown(text: str) -> str:
    lines: list[str] = []
    indents: list[int] = []  # Of the open list items.
    for line in filter(None, map(LINE.fullmatch, text.expandtabs(4).splitlines())):
        indent, words = len(line["indent"]), line["words"].strip()
        if line["heading"] and words:
            lines += ["", _inline(f"**{words.replace('**', '')}**"), ""]
            indents = []
        elif (line["bullet"] or line["number"]) and words:
            lines += [] if indents else [""]
            indents = [*(outer for outer in indents if outer < indent), indent]
            marker = f"{line['number']}." if line["number"] else "-"
            lines.append(f"{'    ' * (len(indents) - 1)}{marker} {_inline(words)}")
        else:
            if indents and line[0].strip() and not indent:
                lines, indents = [*lines, ""], []
            lines.append(("    " * len(indents) + _inline(line[0].strip())).rstrip())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _inline(text: str) -> str:
    written, at = "", 0
    for found in INLINE.finditer(text):
        written += escaped(text[at : found.start()])
        if found["bold"]:
            written += f"**{_inline(found['bold'])}**"
        else:
            address = found["address"] or found["bare"]
            written += f"[{escaped(found['label'] or address)}]({quote(address, safe='%/:?#@!$&+,;=~')})"
        at = found.end()
    return BLOCK_OPENING.sub(r"\1\\\2", written + escaped(text[at:]).replace("\\!", "!"))
