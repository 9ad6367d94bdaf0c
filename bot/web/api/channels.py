"""The messaging channels, and replies that did not arrive."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from bot.channels.hub import CHANNELS, variables_of, webhook_url
from bot.web.access import ANY_STAFF, STAFF_ONLY, App, Id, public_url
from bot.web.api.fields import RowNumber
from knowledge_base.errors import NotFound

router = APIRouter(tags=["channels"])


class Variable(BaseModel):
    name: str
    required: bool
    is_set: bool


class ChannelStatus(BaseModel):
    name: str
    title: str
    on: bool
    webhook: str | None
    """None for a channel that polls."""
    variables: list[Variable]
    last_error: str | None
    last_error_at: float | None


class NotDelivered(BaseModel):
    seq: int
    reason: str
    gave_up: bool


@router.get("/channels", dependencies=[STAFF_ONLY])
def list_channels(request: Request, app: App) -> list[ChannelStatus]:
    return [get_channel(name, request, app) for name in CHANNELS]


@router.get("/channels/{name}", dependencies=[STAFF_ONLY])
def get_channel(name: Id, request: Request, app: App) -> ChannelStatus:
    if name not in CHANNELS:
        raise NotFound(f"No channel has that name. There are {', '.join(CHANNELS)}.")
    kind, link = CHANNELS[name], app.channels.links.get(name)
    error = link.state.last_error() if link else None
    return ChannelStatus(
        name=name,
        title=kind.title,
        on=link is not None,
        webhook=None if (link.channel if link else kind).poll_seconds else webhook_url(public_url(request), name),
        variables=[Variable(name=name, required=needed, is_set=is_set) for name, needed, is_set in variables_of(kind)],
        last_error=error.text if error else None,
        last_error_at=error.at if error else None,
    )


@router.post("/channels/{name}/test", dependencies=[STAFF_ONLY])
def connect_channel(name: Id, request: Request, app: App) -> dict[str, str]:
    """Tries the credentials. For Telegram it also registers the webhook or, when polling, removes it."""
    return {"detail": app.channels.link(name).connect(webhook_url(public_url(request), name))}


@router.get("/conversations/{conversation_id}/undelivered", dependencies=[ANY_STAFF])
def list_undelivered(conversation_id: Id, app: App) -> list[NotDelivered]:
    found = app.channels.outbox.undelivered(app.conversations.get(conversation_id).id)
    return [NotDelivered(seq=seq, **each._asdict()) for seq, each in sorted(found.items())]


@router.post("/conversations/{conversation_id}/messages/{seq}/retry", status_code=204, dependencies=[ANY_STAFF])
def retry_delivery(conversation_id: Id, seq: RowNumber, app: App) -> None:
    """Sends a reply again that was given up on. Any other is left as it is."""
    app.channels.retry(app.conversations.get(conversation_id).id, seq)
