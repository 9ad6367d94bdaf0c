"""Rasa's REST channel and /model/parse, for existing clients. Off until DESKHAND_RASA_TOKEN is set."""

import json
import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from bot.errors import NotSignedIn
from bot.rasa.senders import LONGEST_SENDER, conversation_of
from bot.web import rate_limits
from bot.web.access import App, Bearer
from bot.web.admission import ADMITTED
from bot.web.api.fields import MessageText
from dialogues.records import Message


def _with_token(app: App, bearer: Bearer, token: str = "") -> None:
    if app.settings.rasa_token is None:
        raise HTTPException(404, "Rasa's routes are off. Set DESKHAND_RASA_TOKEN to turn them on.")
    given = bearer.credentials if bearer else token
    if not secrets.compare_digest(given.encode(), app.settings.rasa_token.get_secret_value().encode()):
        raise NotSignedIn("Send the Rasa token as ?token=TOKEN, or as 'Authorization: Bearer TOKEN'.")


router = APIRouter(tags=["rasa"], dependencies=[Depends(_with_token)])


class Incoming(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    sender: Annotated[str, Field(max_length=LONGEST_SENDER, pattern=r"^[^\x00-\x1f]+$")]
    message: MessageText


class Text(BaseModel):
    text: MessageText


@router.get("/webhooks/rest/")
def health() -> dict[str, str]:
    return {"status": "ok"}


@router.post("/webhooks/rest/webhook", dependencies=[ADMITTED], responses={200: {"content": {"text/event-stream": {}}}})
def webhook(body: Incoming, request: Request, app: App, stream: bool = False) -> Response:
    """The channel cannot push, so what a person has written since the sender's last message comes first."""
    conversation = conversation_of(app.engine, app.conversations, body.sender)
    rate_limits.count(request, rate_limits.MESSAGES, conversation)
    seq = app.customer_says(conversation, body.message, None)
    transcript = app.conversations.messages(conversation)
    previous = max((each.seq for each in transcript if each.role == "customer" and each.seq < seq), default=0)
    news = [each for each in transcript if each.reply_to == seq or (each.role == "agent" and previous < each.seq < seq)]
    answers = [_outgoing(body.sender, each) for each in news]
    if stream:
        return Response("".join(f"{json.dumps(each)}\n" for each in answers), media_type="text/event-stream")
    return JSONResponse(answers)


@router.post("/model/parse", dependencies=[ADMITTED])
def parse(body: Text, app: App) -> dict[str, Any]:
    result = app.intents.classify(body.text)
    return {
        "text": body.text,
        "intent": {"name": result.intent or "nlu_fallback", "confidence": result.confidence},
        "intent_ranking": [{"name": each.intent, "confidence": each.confidence} for each in result.ranking],
        "entities": app.flows.store.live().domain.entities(body.text),
    }


def _outgoing(sender: str, message: Message) -> dict[str, Any]:
    labels = [button["label"] for button in (message.reply or {}).get("buttons", [])]
    buttons = {"buttons": [{"title": label, "payload": label} for label in labels]} if labels else {}
    return {"recipient_id": sender, "text": message.text, **buttons}
