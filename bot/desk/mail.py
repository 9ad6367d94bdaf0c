"""Sends e-mail over SMTP."""

import smtplib
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from bot.errors import BotError
from dialogues.customers import checked_address
from dialogues.errors import NotAccepted
from knowledge_base.errors import KnowledgeError
from knowledge_base.fetching import Fetcher

PATIENCE_SECONDS = 20


class MailFailed(BotError):
    """The e-mail was not sent."""

    def __init__(self, problem: str, is_final: bool = False) -> None:
        super().__init__(problem)
        self.is_final = is_final
        """Whether trying again would fail in the same way."""


class AddressRefused(MailFailed):
    """The server works, but not for this recipient."""


def _address(text: str) -> str:
    try:
        return checked_address(text)
    except NotAccepted as error:
        raise ValueError(str(error)) from None


EmailAddress = Annotated[str, AfterValidator(_address)]


class MailServer(BaseModel):
    host: str = Field("", pattern=r"^[A-Za-z0-9.:-]{0,253}$")
    port: int = Field(587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    username: str = Field("", pattern=r"^[ -~]{0,254}$")
    password: str = Field("", pattern=r"^[ -~]{0,1000}$", repr=False)
    sender: EmailAddress | Literal[""] = ""
    sender_name: str = Field("", max_length=100)

    @property
    def is_set_up(self) -> bool:
        return bool(self.host and self.sender)


def compose(
    server: MailServer, to: Sequence[str], subject: str, text: str, headers: Mapping[str, str] | None = None
) -> EmailMessage:
    """Every header is made one line, and every address is checked, so no text can add a header or a recipient."""
    _require(server)
    message = EmailMessage()
    try:
        message["To"] = [Address(addr_spec=checked_address(each)) for each in to]
    except NotAccepted as error:
        raise MailFailed(f"The recipient's address cannot be used. {error}", is_final=True) from None
    message["From"] = Address(_plain(server.sender_name), addr_spec=server.sender)
    own = {"Subject": subject, "Date": formatdate(), "Message-ID": make_msgid(domain=server.sender.rpartition("@")[2])}
    for name, value in {**own, **(headers or {})}.items():
        message[name] = _plain(value)
    message.set_content(text, cte="quoted-printable")
    return message


def send(server: MailServer, message: EmailMessage, allow_private: bool) -> None:
    with signed_in(server, allow_private) as smtp:
        smtp.send_message(message)


@contextmanager
def signed_in(server: MailServer, allow_private: bool) -> Iterator[smtplib.SMTP]:
    _require(server)
    try:
        Fetcher(allow_private).addresses_of(server.host)
        with _connect(server) as smtp:
            if server.security == "starttls":
                smtp.starttls(context=ssl.create_default_context())
            if server.username:
                smtp.login(server.username, server.password)
            yield smtp
    except smtplib.SMTPRecipientsRefused as error:
        code, said = next(iter(error.recipients.values()))
        # A server that will not relay for the shop, 5.7.x, refuses every address.
        failure = MailFailed if _text(said).startswith("5.7.") else AddressRefused
        raise failure(f"{server.host} refused the address: {code} {_text(said)}", code >= 500) from None
    except smtplib.SMTPResponseException as error:
        code = error.smtp_code
        raise MailFailed(f"{server.host} said: {code} {_text(error.smtp_error)}", code >= 500) from None
    except (OSError, KnowledgeError) as error:
        raise MailFailed(f"Cannot send through {server.host}: {error}") from None


def _require(server: MailServer) -> None:
    if not server.is_set_up:
        raise MailFailed("No mail server is set up. An admin can add one at /console/desk.", is_final=True)


def _connect(server: MailServer) -> smtplib.SMTP:
    if server.security == "tls":
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(server.host, server.port, timeout=PATIENCE_SECONDS, context=context)
    return smtplib.SMTP(server.host, server.port, timeout=PATIENCE_SECONDS)


def _plain(value: str) -> str:
    # The e-mail library decodes "=?...?=" in a value, and that may hide a line break.
    return " ".join("".join(each if each.isprintable() else " " for each in value).split()).replace("=?", "= ?")


def _text(said: bytes | str) -> str:
    return _plain(said if isinstance(said, str) else said.decode(errors="replace"))
