"""The widget's page."""

from fastapi import APIRouter, Request, Response

from bot.identity import Identities
from bot.web.access import STAFF_ONLY, App, Staff, public_url
from bot.web.console.pages import ConsoleRoute, render_with_navigation
from bot.web.widget.appearance import MOST_SUGGESTIONS, WORDING, current_appearance
from bot.web.widget.origins import allowed_origins

router = APIRouter(prefix="/appearance", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("")
def appearance_page(request: Request, app: App, staff: Staff) -> Response:
    return render_with_navigation(
        "appearance.html",
        app,
        staff,
        appearance=current_appearance(app.preferences),
        wording=WORDING,
        most_suggestions=MOST_SUGGESTIONS,
        origins=allowed_origins(app.preferences).origins,
        has_secret=Identities(app.preferences).is_set_up,
        public_url=public_url(request),
    )
