"""Gives each request an id, and counts, times and logs it by its route's template. An address can hold a token."""

import logging
import time
import uuid
from http import HTTPMethod

from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot import logs, metrics

REFUSED = {413: "too_large", 429: "rate_limited", 503: "unavailable"}
PROBES = ("/healthz", "/readyz")
log = logging.getLogger(__name__)


class Observing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request_id, started, has_answered = uuid.uuid4().hex[:16], time.perf_counter(), False

        async def counted(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                MutableHeaders(scope=message).append("X-Request-Id", request_id)
                _count(scope, message["status"], time.perf_counter() - started)
            await send(message)

        with logs.about(request=request_id):
            try:
                await self._app(scope, receive, counted)
            except Exception:
                log.exception("%s failed", _template(scope))
                if not has_answered:
                    detail = f"Deskhand failed. Its log has the cause, under the request {request_id}."
                    await JSONResponse({"detail": detail}, 500)(scope, receive, counted)


def _count(scope: Scope, status: int, seconds: float) -> None:
    method, route = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other", _template(scope)
    metrics.REQUESTS.labels(method, route, status).inc()
    metrics.REQUEST_SECONDS.labels(route).observe(seconds)
    if status in REFUSED and route not in PROBES:
        metrics.REFUSALS.labels(REFUSED[status]).inc()
    fields = {"method": method, "route": route, "status": status, "total_ms": round(seconds * 1000, 1)}
    log.debug("Request", extra={"fields": fields})


def _template(scope: Scope) -> str:
    # The route alone lacks the prefix that its router was included under.
    route = scope.get("fastapi", {}).get("effective_route_context") or scope.get("route")
    return getattr(route, "path", "other")
