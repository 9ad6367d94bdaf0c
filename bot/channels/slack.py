"""Slack's Events API. Direct messages are answered in place, and mentions in a thread."""

import hmac
import html
import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qs

from pydantic_settings import SettingsConfigDict

from bot.channels.base import (
    ApiUrl,
    Channel,
    ChannelSettings,
    Event,
    File,
    Incoming,
    Outgoing,
    Token,
    Webhook,
    objects,
    parsed_json,
    text_at,
)
from bot.channels.client import Client, Problem

OLDEST_SIGNATURE_SECONDS = 300
PASSING_ERRORS = {"ratelimited", "rate_limited", "internal_error", "service_unavailable", "request_timeout"}
TOKEN_ERRORS = {"invalid_auth", "not_authed", "token_expired", "token_revoked", "account_inactive"}
CUSTOMERS_ERRORS = {"channel_not_found", "is_archived", "not_in_channel", "restricted_action"}
MENTION = re.compile(r"<[@!][^<>]*>")
LINK = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
WEB_ADDRESS = re.compile(r"(https?://[^\s<>]*[^\s<>.,;:!?)])")


class SlackSettings(ChannelSettings):
    model_config = SettingsConfigDict(env_prefix="DESKHAND_SLACK_")

    token: Token
    secret: Token
    api_url: ApiUrl = "https://slack.com/api"


class Slack(Channel[SlackSettings]):
    name, title, settings_class = "slack", "Slack", SlackSettings
    longest_text, most_buttons, longest_label, seconds_between, most_per_second = 3000, 25, 75, 1, 5

    def __init__(self, settings: SlackSettings, public_webhook: str | None = None) -> None:
        super().__init__(settings, public_webhook)
        bearer = f"Bearer {settings.token.get_secret_value()}"
        self._client = Client(settings, settings.api_url, _problem_in, bearer, ["files.slack.com"])

    def verify(self, webhook: Webhook) -> bool:
        stamp = webhook.headers.get("x-slack-request-timestamp", "")
        if not re.fullmatch(r"[0-9]{1,12}", stamp) or abs(time.time() - int(stamp)) > OLDEST_SIGNATURE_SECONDS:
            return False
        key, signed = self.settings.secret.get_secret_value().encode(), f"v0:{stamp}:".encode() + webhook.body
        return webhook.has("x-slack-signature", "v0=" + hmac.digest(key, signed, "sha256").hex())

    def acknowledgement(self, webhook: Webhook) -> tuple[str, str]:
        return text_at(_payload(webhook), "challenge"), "text/plain"

    def parse(self, webhook: Webhook) -> Iterator[Event]:
        match payload := _payload(webhook):
            case {"type": "event_callback", "event": dict(event)} if _is_for_us(event):
                user, stamp = text_at(event, "user"), text_at(event, "ts")
                yield Incoming(
                    id=stamp,  # Not event_id: one message can cause two events.
                    address=_address(text_at(event, "channel"), user, text_at(event, "thread_ts") or stamp),
                    sender=user,
                    text=html.unescape(LINK.sub(_spelled_out, MENTION.sub("", text_at(event, "text")))),
                    files=[
                        File(name=text_at(file, "name"), reference=text_at(file, "url_private_download"))
                        for file in objects(event, "files")
                    ],
                )
            case {"type": "block_actions"}:
                user = text_at(payload, "user", "id")
                address = _address(text_at(payload, "channel", "id"), user, text_at(payload, "message", "thread_ts"))
                for action in objects(payload, "actions"):
                    stamp, token = text_at(action, "action_ts"), text_at(action, "value")
                    yield Incoming(id=stamp, address=address, sender=user, pressed=token)

    def send(self, message: Outgoing) -> None:
        channel, _user, thread = message.address.split(" ")
        body: dict[str, Any] = {"channel": channel, "text": html.escape(message.text, quote=False), "mrkdwn": False}
        if thread:
            body["thread_ts"] = thread
        if message.buttons:
            body["blocks"] = _blocks(message)
        self._client.call("POST", "/chat.postMessage", json=body)

    def download(self, reference: str) -> bytes:
        return self._client.download(reference)

    def connect(self, webhook_url: str) -> str:
        answer = self._client.call("POST", "/auth.test")
        return f"Connected to {text_at(answer, 'team')} as {text_at(answer, 'user')}."


def _payload(webhook: Webhook) -> Any:
    if webhook.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        return parsed_json(parse_qs(webhook.body.decode(errors="replace")).get("payload", ["{}"])[0])
    return webhook.json()


def _is_for_us(event: dict[str, Any]) -> bool:
    by_person = event.get("user") and not event.get("bot_id")
    is_new = event.get("subtype") in (None, "file_share") and "edited" not in event
    is_direct = event.get("type") == "message" and event.get("channel_type") == "im"
    return bool(by_person and is_new and (is_direct or event.get("type") == "app_mention"))


def _spelled_out(link: re.Match[str]) -> str:
    """Slack also labels what was typed as a bare address."""
    url, label = link.groups("")
    return f"{label} ({url})" if url.startswith("http") and not url.endswith(label) else label or url


def _address(channel: str, user: str, thread: str) -> str:
    return f"{channel} {user} {'' if channel.startswith('D') else thread}"


def _blocks(message: Outgoing) -> list[dict[str, Any]]:
    """Rich text is never searched for markup or mentions, so its links have to be named."""
    pieces = [
        {"type": "link", "url": piece} if at % 2 else {"type": "text", "text": piece}
        for at, piece in enumerate(WEB_ADDRESS.split(message.text))
        if piece
    ]
    buttons = [
        {"type": "button", "text": {"type": "plain_text", "text": label}, "action_id": token, "value": token}
        for token, label in message.buttons.items()
    ]
    return [
        {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": pieces}]},
        {"type": "actions", "elements": buttons},
    ]


def _problem_in(answer: dict[str, Any]) -> Problem | None:
    error = text_at(answer, "error")
    if error in TOKEN_ERRORS:
        return Problem(f"Slack refused the token ({error}). Check DESKHAND_SLACK_TOKEN.")
    if answer.get("ok"):
        return None
    return Problem(f"Slack said: {error}", error in PASSING_ERRORS, is_customers=error in CUSTOMERS_ERRORS)
