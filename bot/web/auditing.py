"""Writes every change that staff make through the API to the audit log, so that no route can forget to."""

import json
from typing import Any

from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter
from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.audit import AuditLog

# Routes that take a POST for its body, and change nothing.
TRIALS = {"ask", "read", "classify", "try_message", "run_case"}
WITH_PREVIEW = {"import_faq", "import_products"}


class Auditing:
    def __init__(self, app: ASGIApp, log: AuditLog) -> None:
        self._app, self._log = app, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD") or not scope["path"].startswith("/api/"):
            return await self._app(scope, receive, send)
        state: dict[str, Any] = scope.setdefault("state", {})
        held: list[Message] = []

        async def recorded_first(message: Message) -> None:
            if message["type"] == "http.response.start":
                if message["status"] < 300 and "staff" in state and not _is_trial(scope):
                    held.append(message)
                    return
            elif held:
                target = state.get("changed") or scope["path"].removeprefix("/api/v1") + _new_id(scope, message)
                action = scope["route"].name.replace("_", " ")
                await run_in_threadpool(self._log.record, str(state["staff"]), action, target)
                await send(held.pop())
            await send(message)

        return await self._app(scope, receive, recorded_first)


def _is_trial(scope: Scope) -> bool:
    if scope["route"].name in WITH_PREVIEW:
        return TypeAdapter(bool).validate_python(QueryParams(scope["query_string"]).get("preview", False))
    return scope["route"].name in TRIALS


def _new_id(scope: Scope, response: Message) -> str:
    """What was just made has no id in the path, but has one in the answer."""
    if scope["path_params"] or not response["body"].startswith(b'{"id":'):
        return ""
    return f"/{json.loads(response['body'])['id']}"
