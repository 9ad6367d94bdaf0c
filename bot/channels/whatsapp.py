"""WhatsApp's Cloud API."""

import mimetypes
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from pydantic import Field
from pydantic_settings import SettingsConfigDict

from bot.channels.base import Bounce, Event, File, Incoming, Outgoing, Webhook, objects, text_at
from bot.channels.meta import MetaChannel, MetaSettings, reason_for

MOST_REPLY_BUTTONS, LONGEST_REPLY_LABEL = 3, 20


class WhatsAppSettings(MetaSettings):
    model_config = SettingsConfigDict(env_prefix="DESKHAND_WHATSAPP_")

    phone_number_id: str = Field(pattern=r"^[0-9]+$")


class WhatsApp(MetaChannel[WhatsAppSettings]):
    name, title, settings_class = "whatsapp", "WhatsApp", WhatsAppSettings
    longest_text, longest_text_with_buttons, most_buttons, longest_label, most_per_second = 4096, 1024, 10, 24, 80
    seconds_between = 1  # WhatsApp does not keep the order of messages that are sent close together.

    def parse(self, webhook: Webhook) -> Iterator[Event]:
        changes = (change for entry in objects(webhook.json(), "entry") for change in objects(entry, "changes"))
        for change in changes:
            value = change.get("value")
            # An app's webhook gets the messages of all its numbers.
            is_ours = text_at(value, "metadata", "phone_number_id") == self.settings.phone_number_id
            if is_ours and change.get("field") == "messages":
                yield from (_incoming(each, objects(value, "contacts")) for each in objects(value, "messages"))
                for status in objects(value, "statuses"):
                    if status.get("status") == "failed":
                        error = next(iter(objects(status, "errors")), {})
                        yield Bounce(id=text_at(status, "id"), reason=reason_for(error))

    def send(self, message: Outgoing) -> str:
        body: dict[str, Any] = {"messaging_product": "whatsapp"}
        body["to" if message.address.isdigit() else "recipient"] = message.address
        if message.buttons:
            body |= {"type": "interactive", "interactive": {"body": {"text": message.text}, **self._choices(message)}}
        else:
            body |= {"type": "text", "text": {"body": message.text}}
        answer = self._client.call("POST", f"/{self.settings.phone_number_id}/messages", json=body)
        return text_at(next(iter(objects(answer, "messages")), None), "id")

    def download(self, reference: str) -> bytes:
        return self._client.download(text_at(self._client.call("GET", f"/{quote(reference, safe='')}"), "url"))

    def connect(self, webhook_url: str) -> str:
        answer = self._client.call("GET", f"/{self.settings.phone_number_id}")
        return f"Connected as {text_at(answer, 'verified_name')}, {text_at(answer, 'display_phone_number')}."

    def _choices(self, message: Outgoing) -> dict[str, Any]:
        rows = [{"id": token, "title": label} for token, label in message.buttons.items()]
        if len(rows) <= MOST_REPLY_BUTTONS and all(self.size(row["title"]) <= LONGEST_REPLY_LABEL for row in rows):
            return {"type": "button", "action": {"buttons": [{"type": "reply", "reply": row} for row in rows]}}
        return {"type": "list", "action": {"button": "Choose", "sections": [{"rows": rows}]}}


def _incoming(message: dict[str, Any], contacts: list[dict[str, Any]]) -> Incoming:
    # The number of a customer who has a username can come and go, but the user id stays.
    address = text_at(message, "from_user_id") or text_at(message, "from")
    contact = next((each for each in contacts if address in (each.get("user_id"), each.get("wa_id"))), None)
    incoming = Incoming(id=text_at(message, "id"), address=address, name=text_at(contact, "profile", "name"))
    match kind := text_at(message, "type"):
        case "text":
            incoming.text = text_at(message, "text", "body")
        case "button":
            incoming.text = text_at(message, "button", "text")
        case "interactive":
            press = message.get("interactive")
            incoming.pressed = text_at(press, "button_reply", "id") or text_at(press, "list_reply", "id")
        case "image" | "document" | "audio" | "video":
            extension = mimetypes.guess_extension(text_at(message, kind, "mime_type").partition(";")[0]) or ""
            name = text_at(message, kind, "filename") or kind + extension
            incoming.text = text_at(message, kind, "caption")
            incoming.files = [File(name=name, reference=text_at(message, kind, "id"))]
    return incoming
