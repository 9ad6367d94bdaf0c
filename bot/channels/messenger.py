"""Messenger and Instagram, which share one API."""

from collections.abc import Iterator
from typing import Any, ClassVar

from pydantic_settings import SettingsConfigDict

from bot.channels.base import Event, File, Incoming, Outgoing, Webhook, objects, text_at
from bot.channels.meta import WINDOW_CLOSED, MetaChannel, MetaSettings
from dialogues.outbox import CustomerUnreachable, NotSent

FILE_NAMES = {"image": "photo.jpg", "audio": "audio.mp4", "video": "video.mp4", "file": "file"}


class MessengerSettings(MetaSettings):
    model_config = SettingsConfigDict(env_prefix="DESKHAND_MESSENGER_")


class InstagramSettings(MetaSettings):
    model_config = SettingsConfigDict(env_prefix="DESKHAND_INSTAGRAM_")


class Messenger(MetaChannel[MetaSettings]):
    name, title = "messenger", "Messenger"
    settings_class: ClassVar[type[MetaSettings]] = MessengerSettings
    longest_text, most_buttons, longest_label = 2000, 13, 20
    webhook_object: ClassVar[str] = "page"

    def parse(self, webhook: Webhook) -> Iterator[Event]:
        payload = webhook.json()
        if text_at(payload, "object") != self.webhook_object:
            return
        for item in (item for entry in objects(payload, "entry") for item in objects(entry, "messaging")):
            address = text_at(item, "sender", "id")
            match item:
                case {"message": dict(message)} if not (message.get("is_echo") or message.get("is_deleted")):
                    text, token = text_at(message, "text"), text_at(message, "quick_reply", "payload")
                    files = _files(message)
                    yield Incoming(id=text_at(message, "mid"), address=address, text=text, pressed=token, files=files)
                case {"postback": dict(press)}:  # The Page's own menu, or its Get Started button.
                    key = text_at(press, "mid") or str(item.get("timestamp"))
                    yield Incoming(id=key, address=address, text=text_at(press, "title"))

    def send(self, message: Outgoing) -> None:
        content: dict[str, Any] = {"text": message.text}
        if message.buttons:
            content["quick_replies"] = [
                {"content_type": "text", "title": label, "payload": token} for token, label in message.buttons.items()
            ]
        body = {"recipient": {"id": message.address}, "messaging_type": "RESPONSE", "message": content}
        try:
            self._client.call("POST", "/me/messages", json=body)
        except NotSent as error:
            if not (message.by_person and str(error) == WINDOW_CLOSED):
                raise
            self._send_late(body)

    def download(self, reference: str) -> bytes:
        return self._client.download(reference, signed_in=False)

    def connect(self, webhook_url: str) -> str:
        answer = self._client.call("GET", "/me")
        return f"Connected as {text_at(answer, 'name') or text_at(answer, 'id')}."

    def _send_late(self, body: dict[str, Any]) -> None:
        """A person may reply for seven days, if Meta has approved the app for that."""
        tagged = body | {"messaging_type": "MESSAGE_TAG", "tag": "HUMAN_AGENT"}
        try:
            self._client.call("POST", "/me/messages", json=tagged)
        except NotSent as error:
            raise error if error.attempts > 1 else CustomerUnreachable(WINDOW_CLOSED, attempts=1) from None


class Instagram(Messenger):
    name, title, settings_class = "instagram", "Instagram", InstagramSettings
    longest_text, webhook_object = 1000, "instagram"
    most_buttons = 0  # Its desktop site does not show quick replies.

    def size(self, text: str) -> int:
        return len(text.encode())


def _files(message: dict[str, Any]) -> list[File]:
    files = []
    for attachment in objects(message, "attachments"):
        match attachment:
            case {"payload": {"sticker_id": _}}:
                pass
            case {"type": str(kind)} if kind in FILE_NAMES:
                url = text_at(attachment, "payload", "url")
                own_name = url.partition("?")[0].rpartition("/")[2]
                files.append(File(name=own_name if "." in own_name else FILE_NAMES[kind], reference=url))
    return files
