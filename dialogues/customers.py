"""What a customer can do besides writing."""

import re
import time
from typing import Any

from email_validator import EmailNotValidError, validate_email
from sqlalchemy import Engine, bindparam, select, update

from dialogues.attachments import Upload
from dialogues.cards import without_cards
from dialogues.errors import NotAccepted, UnknownConversation
from dialogues.states import Move
from dialogues.tables import attachments, conversations, messages
from dialogues.writing import FOLLOW_UP, FOLLOW_UP_SECONDS, add_errand, apply, lock

LONGEST_TEXT = 2000
_PAGE = select(*conversations.c["page_url", "page_title"]).where(conversations.c.id == bindparam("which"))


def checked_address(text: str) -> str:
    """One plain address, which is safe in a header."""
    try:
        checked = validate_email(text.strip(), check_deliverability=False, allow_smtputf8=False, test_environment=True)
    except EmailNotValidError:
        raise NotAccepted("Enter one e-mail address, such as you@example.com.") from None
    if "=?" in text:  # A mail library would decode it into other characters.
        raise NotAccepted('An e-mail address cannot contain "=?".')
    return checked.ascii_email or checked.normalized


class Customers:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def thumb(self, conversation_id: str, seq: int, thumb: int | None) -> None:
        """1 is up, -1 is down, and None takes it back."""
        reply = messages.c.conversation_id == conversation_id, messages.c.seq == seq, messages.c.role != "customer"
        with self._engine.begin() as connection:
            lock(connection, conversation_id, raise_version=False)
            if not connection.execute(update(messages).where(*reply).values(thumb=thumb)).rowcount:
                raise NotAccepted("No reply in this conversation has that number.")

    def rate(self, conversation_id: str, rating: int, comment: str = "") -> None:
        if not 1 <= rating <= 5:
            raise NotAccepted("A rating is from 1 to 5.")
        self._set(conversation_id, rating=rating, rating_comment=_storable(comment))

    def end(self, conversation_id: str, solved: bool | None = None) -> None:
        """Resolves it, unless staff already have. `solved` is the customer's answer, if they gave one."""
        with self._engine.begin() as connection:
            if lock(connection, conversation_id, confirmed=solved).state != "resolved":
                kind = "confirmed" if solved else "ended"
                apply(connection, conversation_id, Move("resolve", "customer", "ended the conversation", kind))

    def leave_email(self, conversation_id: str, address: str | None) -> None:
        """None withdraws it. A reply that is already there and unseen is sent too."""
        with self._engine.begin() as connection:
            lock(connection, conversation_id, raise_version=False, email=address and checked_address(address))
            add_errand(connection, conversation_id, FOLLOW_UP, time.time() + FOLLOW_UP_SECONDS)

    def report_page(self, conversation_id: str, url: str, title: str = "") -> None:
        """The query and the fragment are dropped, as they often hold tokens."""
        url = re.split("[?#]", url)[0]
        if url.lower().startswith(("http://", "https://")):
            page = {"page_url": _storable(url), "page_title": _storable(title)}
            with self._engine.connect() as connection:
                known = connection.execute(_PAGE, {"which": conversation_id}).mappings().first()
            if known != page:  # Most messages come from the same page as the last, and a commit is dear.
                self._set(conversation_id, **page)

    def mark_seen(self, conversation_id: str, seq: int) -> None:
        """Replies up to this one need no e-mail."""
        row = conversations.c
        newer = row.id == conversation_id, row.seen_seq < seq, row.last_seq >= seq
        with self._engine.begin() as connection:
            connection.execute(update(conversations).where(*newer).values(seen_seq=seq))

    def attachment(self, conversation_id: str, attachment_id: str) -> Upload:
        query = select(attachments.c.name, attachments.c.content)
        with self._engine.connect() as connection:
            row = connection.execute(query.filter_by(conversation_id=conversation_id, id=attachment_id)).first()
        if row is None:
            raise UnknownConversation("This conversation has no such file.")
        return Upload(*row)

    def _set(self, conversation_id: str, **values: Any) -> None:
        with self._engine.begin() as connection:
            lock(connection, conversation_id, raise_version=False, **values)


def _storable(text: str) -> str | None:
    return without_cards(text.replace("\0", "")).strip()[:LONGEST_TEXT].encode(errors="replace").decode() or None
