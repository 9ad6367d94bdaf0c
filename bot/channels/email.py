"""E-mail: IMAP in, SMTP out. The mailbox is only read, never changed."""

import logging
import re
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError
from pydantic import Field, SecretStr, field_validator
from pydantic_settings import SettingsConfigDict

from bot.channels.base import Channel, ChannelSettings, Cursor, Event, Outgoing
from bot.channels.letters import own_id, read_letter
from bot.desk import mail
from dialogues.outbox import MOST_ATTEMPTS, CustomerUnreachable, NotSent

LARGEST_LETTER = 25 * 1024 * 1024
LETTERS_AT_ONCE = 20
TOO_LARGE = f"This e-mail is larger than {LARGEST_LETTER // 2**20} MB. Read it in the mailbox."
UNREADABLE = "This e-mail could not be read. Read it in the mailbox."
Security = Literal["tls", "starttls", "none"]
HOST = r"^[A-Za-z0-9.:-]{1,253}$"
log = logging.getLogger(__name__)


class EmailSettings(ChannelSettings):
    model_config = SettingsConfigDict(env_prefix="DESKHAND_EMAIL_")

    address: mail.EmailAddress
    password: SecretStr
    imap_host: str = Field(pattern=HOST)
    smtp_host: str = Field(pattern=HOST)
    username: str = Field("", pattern=r"^[ -~]{0,254}$")
    name: str = Field("", max_length=100)
    folder: str = "INBOX"
    imap_port: int = Field(993, ge=1, le=65535)
    imap_security: Security = "tls"
    smtp_port: int = Field(587, ge=1, le=65535)
    smtp_security: Security = "starttls"
    poll_seconds: float = Field(20, gt=0)

    @field_validator("password")
    @classmethod
    def _sendable(cls, password: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[ -~]{1,1000}", password.get_secret_value()):
            raise ValueError("Use a password of ASCII letters, digits and punctuation")
        return password


class Email(Channel[EmailSettings]):
    name, title, settings_class = "email", "E-mail", EmailSettings
    longest_text, most_per_second, most_per_hour = 1_000_000, 5, 10
    poll_seconds: float | None = 20

    def __init__(self, settings: EmailSettings, public_webhook: str | None = None) -> None:
        super().__init__(settings, public_webhook)
        self.poll_seconds = settings.poll_seconds
        self._smtp = mail.MailServer(
            host=settings.smtp_host,
            port=settings.smtp_port,
            security=settings.smtp_security,
            username=settings.username or settings.address,
            password=settings.password.get_secret_value(),
            sender=settings.address,
            sender_name=settings.name,
        )

    def poll(self, cursor: Cursor) -> tuple[Sequence[Event], Cursor]:
        mailbox = f"{self.settings.imap_host} {self._smtp.username} {self.settings.folder}"
        with self._explained(), self._imap() as imap:
            folder = imap.select_folder(self.settings.folder, readonly=True)
            here = {"mailbox": mailbox, "validity": folder[b"UIDVALIDITY"], "day": datetime.now(UTC).date().isoformat()}
            if cursor.get("mailbox") != mailbox:  # What came before the channel was on is not ours to answer.
                return [], here | {"next": max(imap.search("ALL"), default=0) + 1}
            if cursor["validity"] == here["validity"]:
                uids = [uid for uid in imap.search(["UID", f"{cursor['next']}:*"]) if uid >= cursor["next"]]
            else:  # The server has renumbered its messages. Those already taken are recognised by their ids.
                recent = imap.search(["SINCE", date.fromisoformat(cursor["day"]) - timedelta(days=1)])
                return [], here | {"next": min(recent, default=max(imap.search("ALL"), default=0) + 1)}
            uids = sorted(uids)[:LETTERS_AT_ONCE]
            letters = [letter for uid in uids if (letter := self._letter(imap, uid))]
        return letters, here | {"next": uids[-1] + 1 if uids else cursor["next"]}

    def send(self, message: Outgoing) -> str:
        recipient, _, thread = message.address.rpartition(" ")
        key = own_id(thread, message.key, self.settings.address.rpartition("@")[2].encode("idna").decode())
        headers = {"Message-ID": key, "X-Auto-Response-Suppress": "All"}
        if references := message.thread["references"]:
            headers |= {"References": references, "In-Reply-To": references.split()[-1]}
        if not message.by_person:
            headers["Auto-Submitted"] = "auto-replied"
        subject = "Re: " + (re.sub(r"(?i)^(re:\s*)+", "", message.thread["subject"]) or "Your message")
        with self._explained():
            letter = mail.compose(self._smtp, [recipient], subject, message.text, headers)
            # The operator named this server, so it may be on a private network.
            mail.send(self._smtp, letter, allow_private=True)
        return key

    def connect(self, webhook_url: str) -> str:
        with self._explained(), self._imap() as imap, mail.signed_in(self._smtp, allow_private=True):
            imap.select_folder(self.settings.folder, readonly=True)
        return f"Signed in to IMAP and SMTP as {self._smtp.username}."

    def _letter(self, imap: IMAPClient, uid: int) -> Event | None:
        fits = imap.fetch(uid, "RFC822.SIZE").get(uid, {}).get(b"RFC822.SIZE", 0) <= LARGEST_LETTER
        section = "" if fits else "HEADER"
        raw = imap.fetch(uid, f"BODY.PEEK[{section}]").get(uid, {}).get(f"BODY[{section}]".encode())
        for notice in ("" if fits else TOO_LARGE, UNREADABLE):
            try:
                return read_letter(raw or b"", self.settings.address.lower(), notice)
            except Exception:  # One unreadable e-mail must not stop all later ones.
                log.exception("Could not read the e-mail with UID %s. It stays in the mailbox", uid)
        return None

    @contextmanager
    def _imap(self) -> Iterator[IMAPClient]:
        host, security, trust = self.settings.imap_host, self.settings.imap_security, ssl.create_default_context()
        with IMAPClient(host, self.settings.imap_port, ssl=security == "tls", ssl_context=trust, timeout=30) as imap:
            if security == "starttls":
                imap.starttls(trust)
            imap.login(self._smtp.username, self._smtp.password)
            yield imap

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except mail.MailFailed as error:
            failure = CustomerUnreachable if isinstance(error, mail.AddressRefused) else NotSent
            raise failure(self.settings.redacted(str(error)), 1 if error.is_final else MOST_ATTEMPTS) from None
        except (IMAPClientError, OSError) as error:
            raise NotSent(self.settings.redacted(f"Cannot read mail at {self.settings.imap_host}: {error}")) from None
