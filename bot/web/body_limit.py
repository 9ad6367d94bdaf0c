"""Refuses an oversized request before it is read into memory."""

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.pictures import LARGEST_PICTURE
from knowledge_base.library import LARGEST_FILE

MEGABYTE = 1024 * 1024
UPLOAD_PATHS = {
    "/api/v1/documents": LARGEST_FILE,
    "/api/v1/products/import": LARGEST_FILE,
    "/api/v1/faqs/import": 20 * MEGABYTE,
    "/api/v1/intents/import": 5 * MEGABYTE,
}


class BodyLimit:
    """Starlette's own limit is one for all routes, and does not answer in JSON."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        stated = LARGEST_PICTURE if scope["path"].endswith("/pictures") else UPLOAD_PATHS.get(scope["path"], MEGABYTE)
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

        def check(size: int) -> None:
            if size > stated + 16 * 1024:  # Room for a form's envelope.
                raise HTTPException(413, f"The request is larger than {stated // MEGABYTE} MB. Send less at once.")

        async def counted() -> Message:
            nonlocal received
            check(declared)
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        return await self._app(scope, counted, send)
