"""What a channel is, and the values that it exchanges with the shared code."""

import hmac
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict
from starlette.datastructures import Headers

from bot.errors import Refused


def _one_word(secret: SecretStr) -> SecretStr:
    # An HTTP library that rejects a header quotes it in its error, in a form that is hard to redact.
    word = secret.get_secret_value().strip()
    if not word or not all("!" <= character <= "~" for character in word):
        raise ValueError("Copy it again, without spaces or special characters")
    return SecretStr(word)


Token = Annotated[SecretStr, AfterValidator(_one_word)]
ApiUrl = Annotated[str, Field(pattern=r"^https?://[^\s@?#]+$"), AfterValidator(lambda url: url.rstrip("/"))]
Cursor = dict[str, Any]


class ChannelSettings(BaseSettings):
    """A channel is off until every field without a default is set."""

    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True, hide_input_in_errors=True)

    def redacted(self, text: str) -> str:
        for _, value in self:
            if isinstance(value, SecretStr):
                text = text.replace(value.get_secret_value(), "[secret]")
        return text


@dataclass(frozen=True)
class Webhook:
    url: str
    """As the service called it, in front of any proxy."""
    headers: Headers
    body: bytes

    def json(self) -> Any:
        return parsed_json(self.body)

    def has(self, header: str, expected: str) -> bool:
        return hmac.compare_digest(self.headers.get(header, "").encode(), expected.encode())


class File(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    reference: str = ""
    """What the channel's `download` needs, unless the content came with the message."""
    content: bytes = b""


class Incoming(BaseModel):
    """A customer's message, or the press of a button."""

    id: str
    """The same when the service delivers it again."""
    address: str
    """Where replies go. Each address has one conversation."""
    sender: str = ""
    """Who wrote, where one person can have several addresses."""
    name: str = ""
    email: str | None = None
    text: str = ""
    pressed: str = ""
    """A button's token."""
    files: list[File] = []
    thread: dict[str, str] = {}
    """Handed back with the replies."""


class Bounce(BaseModel):
    """The service accepted a message, and has since failed to deliver it."""

    id: str
    """What `send` returned."""
    reason: str
    report: str = ""
    """Tells reports apart, where a message that is sent again keeps its id."""


Event = Incoming | Bounce


@dataclass(frozen=True)
class Outgoing:
    address: str
    text: str
    """Plain text that fits the channel's limit."""
    buttons: dict[str, str] = field(default_factory=dict)
    """Labels by their tokens."""
    by_person: bool = False
    thread: dict[str, str] = field(default_factory=dict)
    key: str = ""
    """The same when it is sent again."""


Configured = TypeVar("Configured", bound=ChannelSettings)


class Channel(ABC, Generic[Configured]):
    """Whatever talks to the service raises `NotSent` when it fails."""

    name: ClassVar[str]
    title: ClassVar[str]
    settings_class: ClassVar[Any]
    longest_text: ClassVar[int]
    longest_text_with_buttons: ClassVar[int | None] = None
    most_buttons: ClassVar[int] = 0
    longest_label: ClassVar[int] = 0
    seconds_between: ClassVar[float] = 0
    """Between two messages of one conversation."""
    most_per_second: ClassVar[float] = 30
    most_per_hour: ClassVar[int | None] = None
    """Of the bot's messages to one customer, where the customer might be a machine too."""
    poll_seconds: float | None = None
    """Between calls of `poll`. None for a channel that has a webhook instead."""

    def __init__(self, settings: Configured, public_webhook: str | None = None) -> None:
        self.settings, self.public_webhook = settings, public_webhook

    def verify(self, webhook: Webhook) -> bool:
        return False

    def parse(self, webhook: Webhook) -> Iterable[Event]:
        """Skips whatever it does not know."""
        return ()

    @abstractmethod
    def send(self, message: Outgoing) -> str | None:
        """Returns the service's id for the message, if a bounce could name it."""

    @abstractmethod
    def connect(self, webhook_url: str) -> str:
        """Tries the credentials, and says whose they are."""

    def try_credentials(self) -> str:
        """As `connect`, but it changes nothing at the service."""
        return self.connect("")

    def acknowledgement(self, webhook: Webhook) -> tuple[str, str]:
        """The body and the media type of the answer to a webhook."""
        return "", "text/plain"

    def handshake(self, query: Mapping[str, str]) -> str | None:
        """The answer to a GET of the webhook, or None to refuse it."""
        return None

    def poll(self, cursor: Cursor) -> tuple[Sequence[Event], Cursor]:
        """The new cursor is passed to the next call only once the events are stored."""
        return (), cursor

    def download(self, reference: str) -> bytes:
        raise NotImplementedError

    def taken(self, message: Incoming) -> None:
        """Called once the message is in its conversation."""
        return

    def size(self, text: str) -> int:
        """In UTF-16 units, the strictest way in which services count characters."""
        return len(text.encode("utf-16-le")) // 2


def parsed_json(body: str | bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise Refused("The body is not JSON.") from None


def objects(parent: Any, key: str) -> list[dict[str, Any]]:
    """The objects in a JSON list that may be missing."""
    found = parent.get(key) if isinstance(parent, dict) else None
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def text_at(parent: Any, *keys: str) -> str:
    """A string in nested JSON objects, or "" if there is none."""
    for key in keys:
        parent = parent.get(key) if isinstance(parent, dict) else None
    # JSON can spell half of a surrogate pair and NUL, which databases cannot store.
    return parent.encode(errors="replace").decode().replace("\0", "") if isinstance(parent, str) else ""
