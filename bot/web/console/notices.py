"""The notices' pages."""

from fastapi import APIRouter, Response

from bot.faq.answers import as_reply
from bot.web.access import STAFF_ONLY, App, Id, Staff
from bot.web.console.pages import ConsoleRoute, render_with_navigation
from knowledge_base.notices import Notice

router = APIRouter(prefix="/notices", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("")
def notices_page(app: App, staff: Staff) -> Response:
    notices = sorted(app.notices.store.all().items(), key=lambda each: each[1].has_ended)
    return render_with_navigation("notices.html", app, staff, notices=notices, as_reply=as_reply)


@router.get("/new")
def new_notice_page(app: App, staff: Staff) -> Response:
    return render_with_navigation("notice.html", app, staff, id=None, notice=Notice(""))


@router.get("/{notice_id}")
def notice_page(notice_id: Id, app: App, staff: Staff) -> Response:
    return render_with_navigation("notice.html", app, staff, id=notice_id, notice=app.notices.store.get(notice_id))
