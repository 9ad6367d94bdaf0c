"""Reads an e-mail: who wrote, in which thread, what is new in it, and whether a machine sent it."""

import email.policy
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage, MIMEPart
from typing import Any

import quotequail

from bot.channels.base import Bounce, Event, File, Incoming
from dialogues.customers import checked_address
from dialogues.errors import NotAccepted
from dialogues.tokens import hashed
from knowledge_base.documents.web.markup import read_fragment

MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
OWN_ID = re.compile(r"<deskhand\.([0-9a-f]{16})\.[\w.]+@[^<>\s]+>")
MACHINE_SENDER = re.compile(r"(mailer-daemon|postmaster|no[-_.]?reply|do[-_.]?not[-_.]?reply|bounces?)[@+-]")
MACHINE_HEADERS = ("list-id", "list-unsubscribe", "x-autoreply", "x-autorespond")
FORWARDED = re.compile(r"(?im)^(?=-+ ?forwarded message ?-+|begin forwarded message:)")
MOST_REFERENCES = 20


def own_id(thread: str, key: str, domain: str) -> str:
    """It names the thread, since some mail programs refer only to the message that they answer."""
    return f"<deskhand.{thread}.{key}@{domain}>"


def read_letter(raw: bytes, own_address: str, notice: str = "") -> Event | None:
    """None for what must not be answered. `notice` stands in for a body that was not fetched, or is unreadable."""
    message = email.message_from_bytes(raw, policy=email.policy.default)
    if message.get_content_type() == "multipart/report":
        return _bounce(message, raw)
    # A shop's contact form sends from the shop's address, and names the customer in Reply-To.
    name, sender = _mailbox(message, "reply-to") or _mailbox(message, "from") or ("", own_address)
    if sender == own_address or _is_automatic(message, sender):
        return None
    own = MESSAGE_ID.findall(_header(message, "message-id"))[:1]
    key = own[0] if own else hashlib.sha256(raw).hexdigest()
    earlier = MESSAGE_ID.findall(f"{_header(message, 'references')} {_header(message, 'in-reply-to')}")
    ours = OWN_ID.search(" ".join(earlier))
    thread = ours[1] if ours else hashed([*earlier, key][0])[:16]
    references = list(dict.fromkeys([*earlier, *own]))
    del references[1:-MOST_REFERENCES]
    subject = _header(message, "subject")
    # Outlook quotes a reply and a forward alike, so only the subject tells them apart.
    is_reply = bool(earlier or re.match(r"(?i)re:", subject)) and not re.match(r"(?i)fwd?:", subject)
    text = "" if notice else _new_text(message, is_reply)
    files = [File(name="not received.txt", content=notice.encode())] if notice else _files(message)
    return Incoming(
        id=key,
        address=f"{sender} {thread}",
        sender=sender,
        name=name,
        email=sender,
        text=text if earlier and is_reply and (text or files) else f"{subject}\n\n{text}",
        files=files,
        thread={"subject": subject, "references": " ".join(references)},
    )


def _header(message: EmailMessage, name: str) -> str:
    return _storable(str(_parsed(message, name) or "")).strip()


def _parsed(message: EmailMessage, name: str) -> Any:
    with suppress(Exception):  # The library's parser fails on some malformed headers, in many ways.
        return message[name]
    return None


def _storable(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace").replace("\0", "")


def _mailbox(message: EmailMessage, header: str) -> tuple[str, str] | None:
    for address in getattr(_parsed(message, header), "addresses", ()):
        with suppress(NotAccepted):
            return _storable(address.display_name), checked_address(address.addr_spec).lower()
    return None


def _is_automatic(message: EmailMessage, sender: str) -> bool:
    return bool(
        _header(message, "auto-submitted").lower().partition(";")[0].strip() not in ("", "no")
        or _header(message, "precedence").lower() in ("bulk", "list", "junk", "auto_reply")
        or _header(message, "return-path") == "<>"
        or any(header in message for header in MACHINE_HEADERS)
        or MACHINE_SENDER.match(sender)
        or OWN_ID.match(_header(message, "message-id"))
    )


def _bounce(report: EmailMessage, raw: bytes) -> Bounce | None:
    ours = re.search(rf"(?im)^Message-ID:\s*({OWN_ID.pattern})", raw.decode(errors="replace"))
    for part in report.walk():
        if ours and _header(part, "action").lower() == "failed":
            said = _header(part, "diagnostic-code") or _header(part, "status")
            return Bounce(
                id=ours[1], reason=f"The e-mail bounced: {said}"[:500], report=hashlib.sha256(raw).hexdigest()
            )
    return None


def _new_text(message: EmailMessage, is_reply: bool) -> str:
    """Without a signature or, in a reply, quoted history. What a first message quotes is new to the shop."""
    whole = "\n".join(_as_text(body, is_reply) for body in _bodies(message))
    text, *forwarded = FORWARDED.split(whole, maxsplit=1)
    if is_reply and (found := quotequail.unwrap(text)):
        around = f"{found.get('text_top', '')}\n{found.get('text_bottom', '')}"
        text = "\n".join(line for line in around.split("\n") if not line.startswith(">"))
    return "\n\n".join([text.partition("\n-- \n")[0].strip(), *forwarded]).strip()


def _bodies(part: MIMEPart) -> Iterator[MIMEPart]:
    """Apple Mail starts a new part after each picture in the text."""
    if part.get_content_type() == "multipart/mixed":
        for each in part.iter_parts():
            yield from _bodies(each)
    elif (body := part.get_body(("plain", "html"))) is not None and not body.get_filename():
        yield body


def _as_text(body: MIMEPart, is_reply: bool) -> str:
    text = _decoded(body).replace("\r\n", "\n")
    if body.get_content_subtype() != "html" or not text.strip():
        return text
    if is_reply and (found := quotequail.unwrap_html(text)):
        text = found.get("html_top", "") + found.get("html_bottom", "")
    return "\n".join(block.text for block in read_fragment(text))


def _decoded(body: MIMEPart) -> str:
    content: Any = body.get_payload(decode=True)
    with suppress(LookupError):
        return _storable(content.decode(body.get_content_charset("utf-8"), "replace"))
    return _storable(content.decode(errors="replace"))


def _files(message: EmailMessage) -> list[File]:
    files = []
    for part in message.walk():
        content: Any = part.get_payload(decode=True)
        name = part.get_filename()
        if part.get_content_type() == "message/rfc822":
            name, content = name or "forwarded.eml", part.get_content().as_bytes()
        if name and content:
            files.append(File(name=_storable(name), content=content))
    return files
