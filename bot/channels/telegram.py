"""Telegram's Bot API, by webhook or by long polling. Only private chats are answered."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_settings import SettingsConfigDict

from bot.channels.base import (
    ApiUrl,
    Channel,
    ChannelSettings,
    Cursor,
    Event,
    File,
    Incoming,
    Outgoing,
    Token,
    Webhook,
    objects,
    text_at,
)
from bot.channels.client import Client, Problem
from dialogues.outbox import NotSent

UPDATES = ["message", "callback_query"]
LONG_POLL_SECONDS = 15
FILE_NAMES = {
    "document": "document",
    "voice": "voice.ogg",
    "audio": "audio.mp3",
    "video": "video.mp4",
    "video_note": "video.mp4",
}


class TelegramSettings(ChannelSettings):
    model_config = SettingsConfigDict(env_prefix="DESKHAND_TELEGRAM_")

    token: Token
    secret: Token | None = None
    api_url: ApiUrl = "https://api.telegram.org"


class Telegram(Channel[TelegramSettings]):
    name, title, settings_class = "telegram", "Telegram", TelegramSettings
    longest_text, most_buttons, seconds_between = 4096, 100, 1
    longest_label = 64  # No limit is stated, but a button cuts off what does not fit.

    def __init__(self, settings: TelegramSettings, public_webhook: str | None = None) -> None:
        super().__init__(settings, public_webhook)
        self._client = Client(settings, settings.api_url, _problem_in)
        self._bot = f"/bot{settings.token.get_secret_value()}"
        self.poll_seconds = None if settings.secret else 0.1

    def verify(self, webhook: Webhook) -> bool:
        secret = self.settings.secret
        return secret is not None and webhook.has("x-telegram-bot-api-secret-token", secret.get_secret_value())

    def parse(self, webhook: Webhook) -> Iterator[Event]:
        return _events(webhook.json())

    def poll(self, cursor: Cursor) -> tuple[Sequence[Event], Cursor]:
        updates = objects(
            self._call("getUpdates", timeout=LONG_POLL_SECONDS, allowed_updates=UPDATES, **cursor), "result"
        )
        # An offset is used once. Ids start anew after an idle week, and an old offset would discard the new ones.
        following = {"offset": updates[-1]["update_id"] + 1} if updates else {}
        return [event for update in updates for event in _events(update)], following

    def send(self, message: Outgoing) -> None:
        rows = [[{"text": label, "callback_data": token}] for token, label in message.buttons.items()]
        keyboard = {"reply_markup": {"inline_keyboard": rows}} if rows else {}
        self._call("sendMessage", chat_id=int(message.address), text=message.text, **keyboard)

    def taken(self, message: Incoming) -> None:
        if message.pressed:  # Until then the button shows a spinner.
            self._call("answerCallbackQuery", callback_query_id=message.id)

    def download(self, reference: str) -> bytes:
        path = text_at(self._call("getFile", file_id=reference), "result", "file_path")
        return self._client.download(f"{self.settings.api_url}/file{self._bot}/{path}")

    def try_credentials(self) -> str:
        return f"Connected as @{self._username()}."

    def connect(self, webhook_url: str) -> str:
        username = self._username()
        if self.settings.secret is None:
            self._call("deleteWebhook")
            return f"Connected as @{username}, by polling."
        if not webhook_url.startswith("https://"):
            raise NotSent("Telegram calls only https addresses. Set DESKHAND_PUBLIC_URL, or unset the secret to poll.")
        secret = self.settings.secret.get_secret_value()
        self._call("setWebhook", url=webhook_url, secret_token=secret, allowed_updates=UPDATES)
        return f"Connected as @{username}. The webhook is registered."

    def _username(self) -> str:
        return text_at(self._call("getMe"), "result", "username")

    def _call(self, method: str, **parameters: Any) -> dict[str, Any]:
        return self._client.call("POST", f"{self._bot}/{method}", json=parameters)


def _events(update: Any) -> Iterator[Incoming]:
    match update:
        case {"update_id": int(number), "message": {"chat": {"id": int(chat), "type": "private"}} as message}:
            text = text_at(message, "text") or text_at(message, "caption")
            if text.partition(" ")[0] == "/start":  # The app sends it when a chat is opened.
                text = "Hello"
            name = f"{text_at(message, 'from', 'first_name')} {text_at(message, 'from', 'last_name')}".strip()
            yield Incoming(id=str(number), address=str(chat), name=name, text=text, files=_files(message))
        case {"callback_query": {"from": {"id": int(user)}} as press}:
            yield Incoming(id=text_at(press, "id"), address=str(user), pressed=text_at(press, "data"))


def _files(message: dict[str, Any]) -> list[File]:
    if "animation" in message:  # A GIF, which is a sticker in all but name, comes as a document too.
        return []
    found = [(message[kind], name) for kind, name in FILE_NAMES.items() if kind in message]
    found += [(largest, "photo.jpg") for largest in objects(message, "photo")[-1:]]
    return [File(name=text_at(file, "file_name") or name, reference=text_at(file, "file_id")) for file, name in found]


def _problem_in(answer: dict[str, Any]) -> Problem | None:
    if answer.get("ok"):
        return None
    if answer.get("error_code") == 401:
        return Problem("Telegram refused the token. Check DESKHAND_TELEGRAM_TOKEN.")
    wait = (answer.get("parameters") or {}).get("retry_after")
    said = text_at(answer, "description")
    is_customers = answer.get("error_code") == 403 or "chat not found" in said
    return Problem(f"Telegram said: {said}", wait=wait, is_customers=is_customers)
