"""Drops what surrounds a page's own content: menus, banners, sidebars, footers and contents lists."""

import re
from collections.abc import Callable, Iterator

from selectolax.lexbor import LexborNode

MAIN = "main, [role=main]"
NEVER_CONTENT = "script, style, noscript, template, input, select, textarea, dialog, a.headerlink, .mw-editsection"
ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar", "tablist"}
# Words in a class or id. The first kind is furniture whatever it holds, the second only if it is mostly links.
NAMES = re.compile(
    r"\b((cookies?|gdpr|consent|privacy) ?(banner|bar|notice|consent|popup|modal|dialog|law|wall|manager)"
    r"|onetrust|cybot|cc window|breadcrumbs?|skip (link|to)|(site|page|global|main) (footer|nav)|(site|global) header"
    r"|announcement bar|newsletter|votes?|was (this )?helpful|feedback (widget|form|buttons)"
    r"|(article|post|user) comments|comments? (list|area|section|form)|site sub|printfooter|catlinks)\b|^comments$"
)
OUTER_NAMES = re.compile(r"\b(footer|sidebar|side bar|masthead|topbar|top bar|navbar|modal|popup|drawer)\b")
LINK_NAMES = re.compile(
    r"\b(\w*menu|\w*nav|navigation|header|footer|sidebar|toc|contents|related|share|sharing|social|pager|pagination"
    r"|tags|recent|jump)\b"
)
# Hidden only until the customer opens it.
PANEL_NAMES = re.compile(r"\b(accordion|collaps\w+|panel|answer|faq|tabs?|toggle|expand\w*|spoiler)\b")
HIDING_NAMES = {"hidden", "d-none", "is-hidden"}
SPOKEN_NAMES = {"sr-only", "visually-hidden", "screen-reader-text", "visibility-hidden"}
HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)


def content_of(body: LexborNode) -> LexborNode:
    """The element that holds the page's own content, with the furniture taken out of it."""
    for node in reversed(body.css(NEVER_CONTENT)):
        node.decompose()
    _label_tabs(body)
    controls = body.css("[aria-controls]")
    opened = {name for node in controls for name in (node.attributes["aria-controls"] or "").split()}
    whole = _prose_length(body)
    # A wrapper may be named "has-sidebar" or "page-nav-open", or be hidden until a script has run.
    _remove(body, lambda node: (_is_hidden(node, opened) or _is_furniture(node)) and not _is_wrapper(node, whole))
    whole = _prose_length(body)
    return next((node for node in body.css(MAIN) if _prose_length(node) >= 0.2 * whole), body)


def _remove(root: LexborNode, is_unwanted: Callable[[LexborNode], bool]) -> None:
    waiting = list(root.iter())
    while waiting:
        node = waiting.pop()
        if node.is_element_node and is_unwanted(node):
            node.decompose()
        elif node.tag != "pre":
            waiting += node.iter()


def _label_tabs(body: LexborNode) -> None:
    """Steps for Windows and steps for a Mac must each keep the name of their tab."""
    tabs = body.css("[role=tab]")
    by_id = {tab.id: tab for tab in tabs if tab.id}
    by_panel = {tab.attributes.get("aria-controls"): tab for tab in tabs}
    panels = body.css("[role=tabpanel]")
    for at, panel in enumerate(panels):
        tab = by_id.get(panel.attributes.get("aria-labelledby") or "") or by_panel.get(panel.id or "")
        if tab := tab or (tabs[at] if len(tabs) == len(panels) else None):
            panel.attrs["aria-label"] = tab.text()


def _names(node: LexborNode) -> list[str]:
    """Its classes and id, each as lower-case words."""
    names = (node.attributes.get("class") or "").split()
    # An id made from a heading, as in <section id="newsletter">, says what the text is about.
    if node.id and not _is_titled(node, node.id):
        names.append(node.id)
    return [re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]+", " ", name).lower() for name in names]


def _is_titled(node: LexborNode, name: str) -> bool:
    heading = node if node.tag == "span" else node.css_first("h1, h2, h3, h4, h5, h6")
    return heading is not None and letters(heading.text()) == letters(name)


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def _is_in_article(node: LexborNode) -> bool:
    return any(outer.tag in ("main", "article") or outer.attributes.get("role") == "main" for outer in _ancestors(node))


def _is_hidden(node: LexborNode, opened: set[str]) -> bool:
    attributes = node.attributes
    classes = set((attributes.get("class") or "").split())
    if classes & SPOKEN_NAMES:
        return not any(outer.tag == "td" for outer in _ancestors(node))
    # "hidden md:block" shows on all but the narrowest screens.
    by_class = classes & HIDING_NAMES and not any(
        re.match(r"(sm|md|lg|xl):|d-(sm|md|lg|xl)-", name) for name in classes
    )
    if not (by_class or "hidden" in attributes or HIDING_STYLE.search(attributes.get("style") or "")):
        return False
    if (
        node.id in opened
        or attributes.get("hidden") == "until-found"
        or attributes.get("role") in ("tabpanel", "region")
    ):
        return False
    return not any(PANEL_NAMES.search(name) for near in (node, node.parent) if near for name in _names(near))


def _is_furniture(node: LexborNode) -> bool:
    tag, attributes = node.tag, node.attributes
    role = attributes.get("role")
    if tag == "nav" or (role in ROLES and not node.css_first("[role=tabpanel]")):
        return True
    if tag == "button":  # Unless it is a question that opens its answer, or is named within a sentence.
        return not (_opens_panel(node) or any(outer.tag in ("p", "li") for outer in _ancestors(node)))
    if tag == "a" and (attributes.get("href") or "").startswith("#") and node.text(strip=True) in ("#", "¶", "§", "🔗"):
        return True
    if tag in ("span", "a", "b", "i", "em", "strong", "code", "kbd") or re.fullmatch("h[1-6]|t[dhr]", tag or ""):
        return any(name.startswith("skip ") for name in _names(node))
    names = _names(node)
    if any(map(NAMES.search, names)) or (any(re.search(r"\bcookies?\b", name) for name in names) and _asks(node)):
        return True
    is_outer = tag in ("header", "footer", "aside") or role == "complementary"
    if (is_outer or "header" in names or any(map(OUTER_NAMES.search, names))) and not _is_in_article(node):
        return not _titles_section(node)
    return (is_outer or any(map(LINK_NAMES.search, names))) and _is_mostly_links(node)


def _opens_panel(button: LexborNode) -> bool:
    in_heading = any(re.fullmatch("h[1-6]|summary|dt|th", outer.tag or "") for outer in _ancestors(button))
    is_toggle = "aria-expanded" in button.attributes or any(map(PANEL_NAMES.search, _names(button)))
    words = button.text().split()
    return in_heading or (is_toggle and len(words) > 1) or "".join(words).endswith("?")


def _asks(node: LexborNode) -> bool:
    """A banner asks for consent, where a policy only tells."""
    return any(re.search(r"(?i)accept|agree|allow|got it|\bok\b", each.text()) for each in node.css("button, a"))


def _titles_section(node: LexborNode) -> bool:
    """A header with a title and no menu is the start of the content."""
    is_header = node.tag == "header" or "header" in _names(node)
    return is_header and bool(node.css_first("h1, h2, h3")) and not node.css_first("nav, ul, a[href]:not([href^='#'])")


def _is_mostly_links(node: LexborNode) -> bool:
    titles = sum(_length(title) for title in node.css("h2, h3, h4, h5, h6") if not title.css_first("a"))
    if node.css_first("h1, [aria-expanded][href^='#'], [data-toggle], [data-bs-toggle]") or not node.css_first(
        "a[href]"
    ):
        return False
    return _prose_length(node) - titles < 0.5 * (_length(node) - titles)


def _is_wrapper(node: LexborNode, whole: int) -> bool:
    if node.css_first(MAIN):
        return "hidden" not in node.attributes
    if node.tag in ("nav", "footer") or not node.css_first("h1, article"):
        return node.tag == "div" and _prose_length(node) > max(0.8 * whole, 1_000)
    return _prose_length(node) > 0.5 * whole


def _length(node: LexborNode) -> int:
    return len("".join(node.text().split()))


def _prose_length(node: LexborNode) -> int:
    return _length(node) - sum(map(_length, node.css("a[href]")))
