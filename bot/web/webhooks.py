"""Where the messaging services call."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from bot.channels.base import Webhook
from bot.channels.hub import webhook_url
from bot.errors import Forbidden
from bot.web.access import App, Id, public_url

router = APIRouter(prefix="/channels", tags=["channels"])
# Handshakes echo what the caller sent.
HEADERS = {"X-Content-Type-Options": "nosniff"}


@router.post("/{name}")
async def receive_webhook(name: Id, request: Request, app: App) -> Response:
    """Takes a service's signed events. The answer means that they are stored."""
    link, query = app.channels.link(name), request.url.query
    url = webhook_url(public_url(request), name) + (query and f"?{query}")
    body, media_type = await run_in_threadpool(link.receive, Webhook(url, request.headers, await request.body()))
    return Response(body, headers=HEADERS, media_type=media_type)


@router.get("/{name}")
async def confirm_webhook(name: Id, request: Request, app: App) -> Response:
    """Meta's check of a new webhook address."""
    challenge = app.channels.link(name).channel.handshake(request.query_params)
    if challenge is None:
        raise Forbidden("The verify token is missing or wrong.")
    return Response(challenge, headers=HEADERS, media_type="text/plain")
