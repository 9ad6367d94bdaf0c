"""The channels' pages."""

from fastapi import APIRouter, Request, Response

from bot.web.access import STAFF_ONLY, App, Id, Staff
from bot.web.api.channels import get_channel, list_channels
from bot.web.console.pages import ConsoleRoute, render_with_navigation

router = APIRouter(prefix="/channels", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("")
def channels_page(request: Request, app: App, staff: Staff) -> Response:
    return render_with_navigation("channels.html", app, staff, channels=list_channels(request, app))


@router.get("/{name}")
def channel_page(name: Id, request: Request, app: App, staff: Staff) -> Response:
    return render_with_navigation("channel.html", app, staff, channel=get_channel(name, request, app))
