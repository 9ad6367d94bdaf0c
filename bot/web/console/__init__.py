"""The staff console. These routes draw the pages; the changes made on them go through the JSON API."""

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

from bot.web.access import Agent, App
from bot.web.console import (
    alerts,
    analytics,
    appearance,
    channels,
    desk,
    documents,
    faq,
    flows,
    go_live,
    inbox,
    learning,
    notices,
    privacy,
    products,
    sign_in,
    sites,
    staff,
)
from bot.web.console.pages import ConsoleRoute, redirect

STATIC_FILES = StaticFiles(packages=[(__name__, "static")])
router = APIRouter(prefix="/console", route_class=ConsoleRoute, include_in_schema=False)
for group in (
    sign_in,
    inbox,
    documents,
    sites,
    faq,
    products,
    notices,
    flows,
    go_live,
    staff,
    analytics,
    desk,
    learning,
    appearance,
    channels,
    alerts,
    privacy,
):
    router.include_router(group.router)


@router.get("")
def home(app: App, staff: Agent) -> Response:
    return redirect("/console/inbox" if not staff.is_admin or app.library.page(1) else "/console/documents")


@router.get("/static/{path:path}")
async def static_file(path: str, request: Request) -> Response:
    response = await STATIC_FILES.get_response(path, request.scope)
    response.headers["Cache-Control"] = "no-cache"  # Checked each time, so an upgrade shows at once.
    return response
