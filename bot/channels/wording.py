"""A reply as a messaging service shows it: plain text in parts that fit, and buttons or a numbered list."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from semantic_text_splitter import TextSplitter

from bot.channels.base import Channel
from bot.reply import Reply
from dialogues.records import Message
from dialogues.tokens import hashed

MARKDOWN = MarkdownIt("commonmark", {"html": False})
TYPED_NUMBER = re.compile(r"\s*([1-9][0-9]?)[.)]?\s*")


def parts_of(message: Message, channel: Channel[Any]) -> list[tuple[str, dict[str, str]]]:
    """Each part's text and buttons. Only the last has any."""
    text, labels, buttons = _text_of(message), _labels(message), {}
    if _is_numbered(labels, channel):
        listed = "\n".join(f"{number}. {label}" for number, label in enumerate(labels, 1))
        text += f"\n\n{listed}\nReply with a number."
    elif _fit_as_buttons(labels, channel):
        buttons = {_token(label): label for label in labels}
    else:
        text += "\n\n" + "\n".join(f"- {label}" for label in labels)
    longest = (buttons and channel.longest_text_with_buttons) or channel.longest_text
    texts = [text] if channel.size(text) <= longest else TextSplitter.from_callback(channel.size, longest).chunks(text)
    return [(text, buttons if at == len(texts) else {}) for at, text in enumerate(texts, 1)]


def label_pressed(token: str, earlier: Sequence[Message]) -> str | None:
    return next((label for message in earlier for label in _labels(message) if _token(label) == token), None)


def label_typed(text: str, earlier: Sequence[Message], channel: Channel[Any]) -> str | None:
    """What a typed number picks from the last numbered list, unless something else has been asked since."""
    if not (typed := TYPED_NUMBER.fullmatch(text)):
        return None
    for message in reversed(earlier):
        if _is_numbered(labels := _labels(message), channel):
            return dict(enumerate(labels, 1)).get(int(typed[1]))
        is_question = labels or (message.reply or {}).get("kind") in ("prompt", "clarify")
        if is_question or message.role == "agent":
            break
    return None


def plain_text(markdown: str) -> str:
    """Lists keep their markers, and links their addresses."""
    return _plain(SyntaxTreeNode(MARKDOWN.parse(markdown)))


def _labels(message: Message) -> list[str]:
    return list(dict.fromkeys(button["label"] for button in (message.reply or {}).get("buttons", ())))


def _token(label: str) -> str:
    # Telegram's buttons carry only 64 bytes.
    return hashed(label)[:16]


def _fit_as_buttons(labels: Sequence[str], channel: Channel[Any]) -> bool:
    return len(labels) <= channel.most_buttons and all(channel.size(label) <= channel.longest_label for label in labels)


def _is_numbered(labels: Sequence[str], channel: Channel[Any]) -> bool:
    # Among the choices 2, 3 and 4, a typed "2" must not pick the second.
    return not _fit_as_buttons(labels, channel) and not any(map(TYPED_NUMBER.fullmatch, labels))


def _text_of(message: Message) -> str:
    if message.reply is None:
        return message.text
    reply = Reply.model_validate(message.reply)
    cited = dict.fromkeys(
        " ".join(filter(None, ["Source:", source.citation, source.url]))
        for source in reply.sources
        if reply.kind == "answer"
    )
    return "\n\n".join(filter(None, [plain_text(message.text), "\n".join(cited)]))


def _plain(node: SyntaxTreeNode) -> str:
    inside = [_plain(child) for child in node.children]
    match node.type:
        case "root" | "blockquote":
            return "\n\n".join(inside)
        case "bullet_list" | "ordered_list":
            return "\n".join(inside)
        case "list_item":
            return (f"{node.info}. " if node.info else "- ") + "\n".join(inside).replace("\n", "\n  ")
        case "softbreak" | "hardbreak":
            return "\n"
        case "link":
            words, url = "".join(inside), str(node.attrs["href"])
            return words if words == url.removeprefix("mailto:") else f"{words} ({url})"
    return "".join(inside) if node.children else node.content.rstrip("\n")
