"""The strip above every page that tells admins what is failing."""

from fastapi import APIRouter, Response

from bot.web.access import STAFF_ONLY, App
from bot.web.console.pages import ConsoleRoute, render
from bot.web.operations import list_alerts

router = APIRouter(route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("/alerts")
def alerts_strip(app: App) -> Response:
    return render("_alerts.html", alerts=list_alerts(app))
