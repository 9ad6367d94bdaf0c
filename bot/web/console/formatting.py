"""The templates' filters."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from dialogues.states import URGENT


def is_safe_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://", "mailto:"))


class BotMarkdown(MarkdownIt):
    """Only the rules that are named are on, so HTML stays text and no image is ever loaded."""

    def __init__(self) -> None:
        super().__init__("zero")
        self.enable(["list", "emphasis", "link", "autolink", "escape", "entity", "newline"])

    def validateLink(self, url: str) -> bool:
        return is_safe_link(url)


MARKDOWN = BotMarkdown()


def markdown(text: str) -> Markup:
    # Every "<" of the text has been escaped by now, so this finds only real links.
    return Markup(MARKDOWN.render(text).replace("<a ", '<a target="_blank" rel="noreferrer" '))


def elapsed(since: float) -> str:
    minutes = int(time.time() - since) // 60
    if minutes < 1:
        return "<1 min"
    if minutes < 60:
        return f"{minutes} min"
    if minutes < 48 * 60:
        return f"{minutes // 60} h"
    return f"{minutes // (24 * 60)} days"


def ago(moment: float) -> str:
    return "just now" if time.time() - moment < 60 else f"{elapsed(moment)} ago"


def iso_time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def handoff_reason(reason: str) -> str:
    """Without the mark of urgency, which gets a badge instead."""
    reason = reason.removeprefix(URGENT).lstrip(":, ")
    return reason[:1].upper() + reason[1:]


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (markdown, is_safe_link, elapsed, ago, iso_time, handoff_reason)
}
