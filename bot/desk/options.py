"""What admins set for the desk, besides the hours and the mail server."""

import base64
import secrets
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from bot.desk.mail import EmailAddress

Mode = Literal["live", "suggest", "people"]
MODES: dict[Mode, str] = {"live": "Live", "suggest": "Suggest only", "people": "People only"}
# A letter is slower to take back than a chat line, and nobody expects one at once.
DEFAULT_MODES: dict[str, Mode] = {"email": "suggest"}


class ChannelMode(BaseModel):
    mode: Mode | None = None


class QueueRules(BaseModel):
    return_minutes: int = Field(10, ge=1, le=7 * 24 * 60)
    """How long a claimed conversation may go unanswered."""


class Alerts(BaseModel):
    emails: list[EmailAddress] = Field([], max_length=20)
    webhook: str = Field("", max_length=2000)


class StoredAlerts(Alerts):
    secret: str = Field(default_factory=lambda: "whsec_" + base64.b64encode(secrets.token_bytes(24)).decode())
    console: str = ""
    """The address at which the admin had the console open, for links when no public one is set."""


class SavedReply(BaseModel):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=8000, pattern=r"^[^\x00]*$")]


class SavedReplies(BaseModel):
    replies: list[SavedReply] = Field([], max_length=200)
