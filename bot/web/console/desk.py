"""The desk's settings: who answers, opening hours, saved replies, mail and alerts."""

import time

from fastapi import APIRouter, Response

from bot.desk.hours import DAYS, time_zones
from bot.desk.options import MODES
from bot.web.access import STAFF_ONLY, App, Staff
from bot.web.console.pages import ConsoleRoute, render_with_navigation

router = APIRouter(route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("/desk")
def desk_page(app: App, staff: Staff) -> Response:
    desk = app.desk
    titles = {"web": "Web widget", **app.channels.titles, **({"rasa": "Rasa REST"} if app.settings.rasa_token else {})}
    return render_with_navigation(
        "desk.html",
        app,
        staff,
        MODES=MODES,
        DAYS=DAYS,
        zones=time_zones(),
        channels=[(name, title, desk.mode(name)) for name, title in titles.items()],
        hours=desk.hours,
        is_open=desk.hours.is_open(time.time()),
        rules=desk.rules,
        saved=desk.saved_replies.replies,
        mail=desk.mail_server,
        alerts=desk.alerts,
        failing=dict.fromkeys(errand.error for errand in desk.errands.failing()),
    )
