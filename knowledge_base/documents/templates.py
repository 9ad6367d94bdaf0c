"""Takes a site generator's syntax out of Markdown: front matter, template tags and attribute lists."""

import re

# Unless a key follows it, an opening "---" is a rule.
FRONT_MATTER = re.compile(
    r"\s*(?:---+\s+(?=(?:#.*\n)*[\w\"'-]+:\s)|\+\+\+\s*\n)((?s:.*?))^(?:---+|\+\+\+|\.\.\.)[ \t]*$", re.MULTILINE
)
FIELD = re.compile(r"^([\w-]+)[ \t]*[:=][ \t]*(?:[>|]-?\n[ \t]+)?([\"']?)(.+?)\2[ \t]*$", re.MULTILINE)
# Left as it is, a tag in an address would stop the link from parsing.
TEMPLATED_ADDRESS = re.compile(r"\]\([^()\n]{0,200}\{[{%][^()\n]{0,200}\)")
TAG = re.compile(
    r"""(?P<code>^[ \t]*(?P<fence>```+|~~~+)(?s:.*?)(?:(?P=fence)|\Z)|`[^`\n]+`)
    |\{%-?\s*raw\s*-?%\}(?P<raw>(?s:.*?))\{%-?\s*endraw\s*-?%\}
    |\{%-?\s*(?P<statement>\w+)[^{}]{0,1000}?%\}
    |\{\{-?\ ?/\*(?s:.{0,5000}?)\*/\ ?-?\}\} | \{/\*(?s:.{0,5000}?)\*/\}
    |\{\{[<%][^{}]{0,1000}?[>%]\}\} | \{\#\s[^{}]{0,1000}?\#\} | \{:\s?[.\#\w][^{}\n]{0,200}\}
    |\{\{-?\s*(?P<variable>[\w.][^{}\n]{0,200}?)\s*-?\}\}
    |^[ \t]*:{3,}[ \t]*(?:(?P<box>\w+)[ \t\[]*(?P<title>[^\]\n]*)\]?)?$
    |(?<=>\ )\[!(?P<alert>[A-Z]+)\]""",
    re.MULTILINE | re.VERBOSE,
)
# What stands between these and their end tags is not shown, or only under a condition that cannot be known here.
UNSHOWN, CONDITIONAL = {"comment", "capture"}, {"if", "ifversion", "unless", "case", "for"}
GAP = "[…]"


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Its plain top-level fields, and the text after it."""
    if not (found := FRONT_MATTER.match(text)):
        return {}, text
    return {field[1].lower(): field[3] for field in FIELD.finditer(found[1])}, text[found.end() :]


def without_tags(text: str, fields: dict[str, str]) -> tuple[str, list[str]]:
    """The text as the site would show it, and the tags for which that cannot be known."""
    text = TEMPLATED_ADDRESS.sub("]()", text)
    pieces: list[str] = []
    unknown: list[str] = []
    opened: list[tuple[str, int]] = []  # Each open tag, and how many pieces came before it.
    position = 0
    for tag in TAG.finditer(text):
        pieces.append(text[position : tag.start()])
        position, statement = tag.end(), tag["statement"] or ""
        if statement in UNSHOWN | CONDITIONAL:
            opened.append((tag[0], len(pieces)))
        elif opened and statement.startswith("end") and statement[3:] in UNSHOWN | CONDITIONAL:
            start, count = opened.pop()
            is_gap = statement[3:] in CONDITIONAL
            pieces[count:] = [GAP] * is_gap
            unknown += [start] * is_gap
        else:
            pieces.append(filling := _filling(tag, fields))
            unknown += [tag[0]] * (filling == GAP or statement.startswith("include"))
    return "".join(pieces) + text[position:], list(dict.fromkeys(unknown))


def _filling(tag: re.Match[str], fields: dict[str, str]) -> str:
    if name := tag["variable"]:
        # Without front matter, braces are more likely the text's subject, as in "type {{order}}".
        is_template = fields or name.startswith(("site.", "page."))
        return fields.get(re.sub(r"^(page|\.params)?\.", "", name.lower()), GAP) if is_template else tag[0]
    if label := tag["box"] or tag["alert"]:
        return f"{tag['title'] or label.capitalize()}:"
    return tag["code"] or tag["raw"] or ""
