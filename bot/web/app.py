"""The web application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import anyio
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from bot.services import Services
from bot.web import console, operations, rasa, webhooks, widget
from bot.web.admission import THREADS, Admission
from bot.web.api import (
    analytics,
    appearance,
    cases,
    channels,
    conversations,
    desk,
    documents,
    faq,
    flows,
    inbox,
    intents,
    learning,
    notices,
    phrases,
    playground,
    privacy,
    products,
    search,
    sites,
    staff,
)
from bot.web.auditing import Auditing
from bot.web.body_limit import BodyLimit
from bot.web.description import ERRORS
from bot.web.errors import handle_errors
from bot.web.observing import Observing
from bot.web.rate_limits import Limiter
from bot.web.storable import STORABLE
from bot.web.streams import Streams
from bot.web.widget.origins import ALLOWED_ORIGIN


def create_app(services: Services) -> FastAPI:
    # FastAPI's own documentation pages load scripts from a CDN, so only /openapi.json is served.
    app = FastAPI(
        title="Deskhand",
        version=version("deskhand"),
        docs_url=None,
        redoc_url=None,
        dependencies=[ALLOWED_ORIGIN, STORABLE],
        responses=ERRORS,
        lifespan=_lifespan,
    )
    app.state.services, app.state.limiter = services, Limiter(services.redis)
    app.state.admission, app.state.streams = Admission(), Streams(services)
    handle_errors(app)
    app.add_middleware(Auditing, log=services.accounts.audit)
    app.add_middleware(BodyLimit)
    # The widget runs on any site. Cookies are not allowed across origins, so only tokens open anything.
    app.add_middleware(
        CORSMiddleware,
        allow_origins=["*"],
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization"],
        expose_headers=["Retry-After"],
        max_age=7200,
    )
    app.add_middleware(Observing)
    for api in (conversations, inbox, documents, sites, faq, products, notices, search, flows, intents, playground):
        app.include_router(api.router, prefix="/api/v1")
    for api in (staff, analytics, desk, learning, cases, phrases, appearance, channels, privacy):
        app.include_router(api.router, prefix="/api/v1")
    app.include_router(webhooks.router)
    app.include_router(rasa.router)
    app.include_router(widget.router)
    app.include_router(console.router)
    app.include_router(operations.router)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS
    rechecking = asyncio.create_task(app.state.streams.recheck())
    yield
    rechecking.cancel()
