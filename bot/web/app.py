"""The web application."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from sqlalchemy import select

from bot.services import Services
from bot.web import console, rasa, webhooks, widget
from bot.web.access import App
from bot.web.api import (
    analytics,
    appearance,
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
    playground,
    products,
    search,
    sites,
    staff,
)
from bot.web.auditing import Auditing
from bot.web.body_limit import BodyLimit
from bot.web.errors import handle_errors
from bot.web.rate_limits import new_limiter
from bot.web.widget.origins import ALLOWED_ORIGIN


def create_app(services: Services) -> FastAPI:
    # FastAPI's own documentation pages load scripts from a CDN, so only /openapi.json is served.
    app = FastAPI(
        title="Deskhand", version=version("deskhand"), docs_url=None, redoc_url=None, dependencies=[ALLOWED_ORIGIN]
    )
    app.state.services, app.state.limiter = services, new_limiter()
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
    for api in (conversations, inbox, documents, sites, faq, products, notices, search, flows, intents, playground):
        app.include_router(api.router, prefix="/api/v1")
    for api in (staff, analytics, desk, learning, appearance, channels):
        app.include_router(api.router, prefix="/api/v1")
    app.include_router(webhooks.router)
    app.include_router(rasa.router)
    app.include_router(widget.router)
    app.include_router(console.router)
    app.get("/healthz")(health)
    return app


def health(app: App) -> dict[str, str]:
    """Answers once questions can be answered."""
    with app.engine.connect() as connection:
        connection.execute(select(1))
    return {"status": "ok"}
