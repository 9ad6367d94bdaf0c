"""Speaks the protocol of a rasa-sdk action server."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError

from dialogues.flows.connections import Send, read_json
from dialogues.flows.errors import StepFailed
from dialogues.flows.message import Message

PROTOCOL_VERSION = "3.21.1"
CAUSES = {400: "the action declined to run", 404: "the action server has no such action", 500: "the action crashed"}


class Button(BaseModel):
    title: str
    payload: str | None = None


class Response(BaseModel):
    """Any other field is a variable for the named response."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)
    text: str | None = None
    response: str | None = None
    image: str | None = None
    buttons: list[Button] | None = None


class Event(BaseModel):
    event: str
    name: str | None = None
    value: Any = None


class Result(BaseModel):
    events: list[Event]
    responses: list[Response]


@dataclass(frozen=True)
class Request:
    action: str
    message: Message
    slots: dict[str, Any]
    domain: dict[str, Any]
    form: str | None = None
    candidates: Sequence[str] = ()
    """The slots to validate."""


@dataclass(frozen=True)
class ActionServer:
    url: str | None
    token: str | None = field(repr=False)
    send: Send

    def call(self, request: Request, sender: str, channel: str, idempotency_key: str) -> dict[str, Any]:
        if self.url is None:
            raise StepFailed("DESKHAND_ACTION_URL is not set, so nothing was sent")
        url = httpx.URL(self.url).copy_merge_params({"token": self.token} if self.token else {})
        body = {"next_action": request.action, "sender_id": sender, "version": PROTOCOL_VERSION}
        tracker = _tracker(request, sender, channel, idempotency_key)
        headers = {"Content-Type": "application/json", "Idempotency-Key": idempotency_key}
        sent = json.dumps({**body, "tracker": tracker, "domain": request.domain}).encode()
        status, content = self.send("POST", str(url), headers, sent)
        # An error's body echoes the request, so it is never read.
        if status != 200:
            raise StepFailed(CAUSES.get(status, f"the action server answered with status {status}"))
        try:
            return Result.model_validate(read_json(content)).model_dump()
        except ValidationError:
            raise StepFailed("the answer did not follow the rasa-sdk protocol") from None


def _tracker(request: Request, sender: str, channel: str, idempotency_key: str) -> dict[str, Any]:
    message, slots = request.message, request.slots
    ranking = [{"name": name, "confidence": confidence} for name, confidence in message.ranking]
    # An action cannot read HTTP headers, so the key travels here too.
    metadata = {"customer": message.customer, "idempotency_key": idempotency_key}
    parsed = {"text": message.text, "intent": ranking[0] if ranking else {}, "intent_ranking": ranking}
    parsed |= {"entities": list(message.entities), "metadata": metadata}
    user = {"event": "user", "text": message.text, "parse_data": parsed, "input_channel": channel, "metadata": metadata}
    events = [{"event": "action", "name": "action_listen"}, user]
    if request.form:
        # The SDK validates the unbroken run of slot events at the end.
        events += [{"event": "active_loop", "name": request.form}, {"event": "action", "name": request.form}]
        events += [{"event": "slot", "name": name, "value": slots[name]} for name in request.candidates]
    return {
        "sender_id": sender,
        "slots": {**slots, "session_started_metadata": metadata},
        "latest_message": parsed,
        "events": events,
        "paused": False,
        "followup_action": None,
        "active_loop": {"name": request.form} if request.form else {},
        "latest_action_name": request.form or "action_listen",
    }
