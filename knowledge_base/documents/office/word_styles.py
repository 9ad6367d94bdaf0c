"""What a Word paragraph inherits from its styles, and the number that its list gives it."""

from collections import defaultdict
from string import ascii_lowercase
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
OFF = ("0", "false", "off", "none")
ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))

Look = dict[str, str]
"""Properties by their tag's name, such as {"b": "1", "sz": "24"}."""


def look_of(*groups: Any) -> Look:
    """Reads `pPr`, `rPr` and the like. A group may be None."""
    look: Look = {}
    for group in (group for group in groups if group is not None):
        for setting in group.iterchildren(f"{W}*"):
            name = setting.tag.removeprefix(W)
            look |= look_of(setting) if name == "numPr" else {name: setting.get(f"{W}val", "1")}
    return look


def is_on(look: Look, name: str) -> bool:
    return look.get(name, "0") not in OFF


class Styles:
    def __init__(self, root: Any) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root.iterchildren(f"{W}style")}
        self._looks: dict[str | None, Look] = {}
        self._base = look_of(root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        plain = root.find(f"{W}style[@{W}type='paragraph'][@{W}default='1']")
        self._plain = None if plain is None else plain.get(f"{W}styleId")

    def paragraph(self, properties: Any) -> Look:
        own = look_of(properties)
        return self._base | self.named(own.get("pStyle", self._plain)) | own

    def run(self, properties: Any, paragraph: Look) -> Look:
        own = look_of(properties)
        return paragraph | self.named(own.get("rStyle")) | own if own else paragraph

    def named(self, style_id: str | None) -> Look:
        if style_id not in self._looks:
            self._looks[style_id] = {}  # In case styles are based on each other.
            if (style := self._styles.get(style_id)) is not None:
                about = look_of(style)
                look = self.named(about.get("basedOn", "")) | look_of(style.find(f"{W}pPr"), style.find(f"{W}rPr"))
                if style.find(f"{W}tblStylePr[@{W}type='firstRow']/*/*") is not None:
                    look["styledHeader"] = "1"
                self._looks[style_id] = look | ({"name": about.get("name", "").lower()} if "name" in about else {})
        return self._looks[style_id]


class Numbering:
    def __init__(self, root: Any) -> None:
        self._levels: dict[tuple[str, int], Look] = {}
        self._definition_of: dict[str, str | None] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        if root is not None:
            self._read(root)

    def _read(self, root: Any) -> None:
        definitions = {each.get(f"{W}abstractNumId"): each for each in root.iterchildren(f"{W}abstractNum")}
        by_style = {look_of(each).get("styleLink"): name for name, each in definitions.items()}
        for listing in root.iterchildren(f"{W}num"):
            list_id, name = listing.get(f"{W}numId"), look_of(listing).get("abstractNumId")
            if name not in definitions:
                continue
            name = self._definition_of[list_id] = by_style.get(look_of(definitions[name]).get("numStyleLink", ""), name)
            for level in (*definitions[name].iter(f"{W}lvl"), *listing.iter(f"{W}lvl")):
                self._levels[list_id, int(level.get(f"{W}ilvl"))] = look_of(level)
            for override in listing.iterchildren(f"{W}lvlOverride"):
                if start := look_of(override).get("startOverride"):
                    self._restarts[list_id, int(override.get(f"{W}ilvl"))] = int(start)

    def next_marker(self, look: Look) -> str | None:
        """Counts the paragraph. None if it is in no list."""
        list_id, depth = key = look.get("numId", ""), int(look.get("ilvl", 0))
        if (level := self._levels.get(key)) is None or level.get("numFmt") == "none":
            return None
        # Lists with one definition count on from each other, unless one says that it restarts.
        counts = self._counts[self._definition_of[list_id]]
        counts[depth] = self._restarts.pop(key, counts.get(depth, int(level.get("start", 1)) - 1) + 1)
        for deeper in [other for other in counts if other > depth]:
            del counts[deeper]
        if level.get("numFmt") == "bullet":
            return "-"
        shown = [at for at in range(depth + 1) if f"%{at + 1}" in level.get("lvlText", "")] or [depth]
        kinds = [self._levels.get((list_id, at), {}).get("numFmt", "") for at in shown]
        return "".join(f"{_label(counts.get(at, 1), kind)}." for at, kind in zip(shown, kinds, strict=True))


def _label(number: int, kind: str) -> str:
    label = str(number)
    if kind.endswith("Letter") and 0 < number <= 26:
        label = ascii_lowercase[number - 1]
    elif kind.endswith("Roman") and 0 < number < 400:
        label = ""
        for letters, value in ROMAN:
            label, number = label + letters * (number // value), number % value
    return label.upper() if kind.startswith("upper") else label
