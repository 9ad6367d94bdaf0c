"""The checklist for going live. Each step is read from the shop as it is now."""

from fastapi import APIRouter, Request, Response
from sqlalchemy import exists, select

from bot.services import Services
from bot.web.access import STAFF_ONLY, App, Staff, public_url
from bot.web.console.pages import ConsoleRoute, render_with_navigation
from bot.web.widget.origins import allowed_origins
from knowledge_base.catalogue.tables import live
from knowledge_base.faq.tables import entries
from knowledge_base.tables import documents

router = APIRouter(route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("/go-live")
def go_live_page(request: Request, app: App, staff: Staff) -> Response:
    done = {
        "knowledge": _can_answer_customers(app),
        "hours": app.desk.hours.is_set,
        "mail": app.desk.mail_server.is_set_up,
        "origins": bool(allowed_origins(app.preferences).origins),
        "address": (app.settings.public_url or "").startswith("https:"),
    }
    return render_with_navigation("go_live.html", app, staff, done=done, public_url=public_url(request))


def _can_answer_customers(app: Services) -> bool:
    document = exists().where(documents.c.audience == "public", documents.c.live_version_id.is_not(None))
    entry = exists().where(entries.c.audience == "public")
    with app.engine.connect() as connection:
        return bool(connection.scalar(select(document | entry | exists(live.select()))))
