"""SMS and MMS through Twilio."""

import hmac
import mimetypes
from base64 import b64encode
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from bot.channels.base import (
    ApiUrl,
    Bounce,
    Channel,
    ChannelSettings,
    Event,
    File,
    Incoming,
    Outgoing,
    Token,
    Webhook,
    text_at,
)
from bot.channels.client import Client, Problem

MOST_MEDIA = 10
FILE_HOSTS = ["api.twilio.com", "twiliocdn.com", "s3-external-1.amazonaws.com"]
# Twilio answers these itself, and refuses our replies from then on.
OPT_OUTS = {"stop", "stopall", "unsubscribe", "cancel", "end", "quit", "revoke", "optout"}
# Not a valid number, opted out, no route to it, or not a mobile.
CUSTOMERS_CODES = ("21211", "21610", "21612", "21614")
REASONS = {
    "20003": "Twilio refused the credentials. Check DESKHAND_TWILIO_ACCOUNT and DESKHAND_TWILIO_TOKEN.",
    "21610": "The customer has blocked these messages by texting STOP.",
    "30003": "The customer's phone is off or out of reach.",
    "30007": "The customer's carrier filtered the message out.",
}


class TwilioSettings(ChannelSettings):
    model_config = SettingsConfigDict(env_prefix="DESKHAND_TWILIO_")

    account: str = Field(pattern=r"^AC\w+$")
    token: Token
    number: str = Field(pattern=r"^\+?[0-9]+$")
    secret: Token | None = None
    """A shared key, for an account that signs webhooks with one instead of the token."""
    api_url: ApiUrl = "https://api.twilio.com"


class Twilio(Channel[TwilioSettings]):
    name, title, settings_class = "twilio", "Twilio SMS", TwilioSettings
    longest_text, seconds_between, most_per_second, most_per_hour = 1600, 1, 10, 60

    def __init__(self, settings: TwilioSettings, public_webhook: str | None = None) -> None:
        super().__init__(settings, public_webhook)
        basic = "Basic " + b64encode(f"{settings.account}:{settings.token.get_secret_value()}".encode()).decode()
        self._client = Client(settings, settings.api_url, _problem_in, basic, FILE_HOSTS)
        self._account = f"/2010-04-01/Accounts/{settings.account}"

    def verify(self, webhook: Webhook) -> bool:
        scheme = webhook.headers.get("x-twilio-webhooks-signature-settings", "")
        if (key := self.settings.secret if scheme else self.settings.token) is None:
            return False
        signed = webhook.url + "".join(name + value for name, value in sorted(set(_fields(webhook))))
        algorithm = "sha256" if "HMAC_SHA256" in scheme else "sha1"
        digest = hmac.digest(key.get_secret_value().encode(), signed.encode(), algorithm)
        return webhook.has("x-twilio-signature", b64encode(digest).decode())

    def acknowledgement(self, webhook: Webhook) -> tuple[str, str]:
        return "<Response/>", "text/xml"

    def parse(self, webhook: Webhook) -> Iterator[Event]:
        form = dict(_fields(webhook))
        key, text = text_at(form, "MessageSid"), text_at(form, "Body")
        if form.get("MessageStatus") in ("failed", "undelivered"):
            code = text_at(form, "ErrorCode")
            yield Bounce(id=key, reason=REASONS.get(code, f"Twilio could not deliver it (error {code})."))
        elif text_at(form, "To").lstrip("+") == self.settings.number.lstrip("+") and not _is_for_twilio(form):
            files = [
                File(
                    name="file" + (mimetypes.guess_extension(form.get(f"MediaContentType{at}", "")) or ""),
                    reference=url,
                )
                for at in range(MOST_MEDIA)
                if (url := form.get(f"MediaUrl{at}"))
            ]
            yield Incoming(id=key, address=text_at(form, "From"), name=text_at(form, "From"), text=text, files=files)

    def send(self, message: Outgoing) -> str:
        form = {"To": message.address, "From": self.settings.number, "Body": message.text}
        if self.public_webhook:
            form["StatusCallback"] = self.public_webhook
        return text_at(self._client.call("POST", f"{self._account}/Messages.json", data=form), "sid")

    def download(self, reference: str) -> bytes:
        return self._client.download(reference)

    def connect(self, webhook_url: str) -> str:
        return f"Connected to {text_at(self._client.call('GET', f'{self._account}.json'), 'friendly_name')}."


def _fields(webhook: Webhook) -> list[tuple[str, str]]:
    return parse_qsl(webhook.body.decode(errors="replace"), keep_blank_values=True)


def _is_for_twilio(form: dict[str, str]) -> bool:
    word = form.get("Body", "").strip().lower()
    # "Yes" can be an opt-in word, but it is also how a customer answers the bot.
    return word in OPT_OUTS or (bool(form.get("OptOutType")) and word.strip(".!") != "yes")


def _problem_in(answer: dict[str, Any]) -> Problem | None:
    if "code" not in answer:
        return None
    code, said = str(answer["code"]), f"Twilio said: {text_at(answer, 'message')}"
    return Problem(REASONS.get(code, said), is_customers=code in CUSTOMERS_CODES)
