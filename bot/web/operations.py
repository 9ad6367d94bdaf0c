"""For whoever runs the shop: liveness, readiness, metrics and alerts."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import Engine, select
from sqlalchemy.exc import SQLAlchemyError

from bot.operations.alerts import Alert, Alerts
from bot.operations.scraping import registry_of
from bot.web.access import STAFF_ONLY, App

PATIENCE_SECONDS = 3
# Threads of their own, so that probes neither queue behind the turns nor pile up on a silent database.
_PROBES = ThreadPoolExecutor(2, "probe")
router = APIRouter(tags=["operations"])


@router.get("/livez")
async def liveness() -> dict[str, str]:
    """Answers while the process runs, whatever has become of the database."""
    return {"status": "ok"}


@router.get("/healthz")
@router.get("/readyz")
async def readiness(request: Request, app: App) -> dict[str, str]:
    """Answers 200 while questions can be answered, and 503 in a shutdown or while the database is away."""
    if request.app.state.admission.is_leaving or app.stopping.is_set():
        raise HTTPException(503, "This process is shutting down. Ask another.", {"Retry-After": "2"})
    try:
        await asyncio.wait_for(asyncio.wrap_future(_PROBES.submit(_ping, app.engine)), PATIENCE_SECONDS)
    except (SQLAlchemyError, TimeoutError):
        raise HTTPException(503, "The database does not answer. Try again shortly.", {"Retry-After": "2"}) from None
    return {"status": "ok"}


@router.get("/metrics", dependencies=[STAFF_ONLY], response_class=PlainTextResponse)
def read_metrics(app: App) -> Response:
    """This process's metrics, for Prometheus."""
    return Response(generate_latest(registry_of(app)), media_type=CONTENT_TYPE_LATEST)


@router.get("/api/v1/alerts", dependencies=[STAFF_ONLY])
def list_alerts(app: App) -> list[Alert]:
    """The sites, feeds and channels that are failing."""
    return Alerts(app.engine).current(app.channels.links)


def _ping(engine: Engine) -> None:
    with engine.connect() as connection:
        connection.execute(select(1))
