"""What WhatsApp, Messenger and Instagram share: Meta's signature, handshake and Graph API."""

import hmac
from collections.abc import Mapping
from typing import Any, TypeVar

from bot.channels.base import ApiUrl, Channel, ChannelSettings, Token, Webhook, text_at
from bot.channels.client import Client, Problem

FILE_HOSTS = ["fbsbx.com", "fbcdn.net", "cdninstagram.com", "whatsapp.net"]
WINDOW_CLOSED = "More than 24 hours have passed since the customer wrote. Retry once they write again."
# Throttling and outages can come with status 400.
PASSING_CODES = (2, 4, 17, 32, 613, 80007, 130429, 131000, 131016, 131056)
# Blocked, gone, outside the 24 hours, or written to too often.
CUSTOMERS_CODES = (551, 131026, 131047, 131056, 2018001, 2018108, 2018278, 2534014, 2534022)
REASONS = {
    190: "The access token has expired or is wrong. Set a new one, then retry.",
    551: "The customer has blocked the shop, or is not available.",
    131026: "WhatsApp cannot reach this customer.",
    131047: WINDOW_CLOSED,
    2018278: WINDOW_CLOSED,
    2534022: WINDOW_CLOSED,
}


class MetaSettings(ChannelSettings):
    token: Token
    secret: Token
    verify_token: Token
    api_url: ApiUrl = "https://graph.facebook.com/v25.0"


Configured = TypeVar("Configured", bound=MetaSettings)


class MetaChannel(Channel[Configured]):
    def __init__(self, settings: Configured, public_webhook: str | None = None) -> None:
        super().__init__(settings, public_webhook)
        bearer = f"Bearer {settings.token.get_secret_value()}"
        self._client = Client(settings, settings.api_url, _problem_in, bearer, FILE_HOSTS)

    def verify(self, webhook: Webhook) -> bool:
        digest = hmac.digest(self.settings.secret.get_secret_value().encode(), webhook.body, "sha256")
        return webhook.has("x-hub-signature-256", f"sha256={digest.hex()}")

    def handshake(self, query: Mapping[str, str]) -> str | None:
        given, wanted = query.get("hub.verify_token", ""), self.settings.verify_token.get_secret_value()
        is_ours = query.get("hub.mode") == "subscribe" and hmac.compare_digest(given.encode(), wanted.encode())
        return query.get("hub.challenge") if is_ours else None


def reason_for(error: dict[str, Any]) -> str:
    known = (reason for code, reason in REASONS.items() if code in (error.get("code"), error.get("error_subcode")))
    said = text_at(error, "error_data", "details") or text_at(error, "message") or text_at(error, "title")
    return next(known, f"Meta said: {said} (code {error.get('code')})")


def _problem_in(answer: dict[str, Any]) -> Problem | None:
    if not isinstance(error := answer.get("error"), dict):
        return None
    passing = bool(error.get("is_transient")) or error.get("code") in PASSING_CODES
    is_customers = any(error.get(key) in CUSTOMERS_CODES for key in ("code", "error_subcode"))
    return Problem(reason_for(error), passing, is_customers=is_customers)
