"""The FAQ's pages."""

from fastapi import APIRouter, Request, Response

from bot.faq.answers import as_quote, as_reply
from bot.web.access import STAFF_ONLY, App, Staff
from bot.web.api.faq import Words
from bot.web.body_limit import MEGABYTE, UPLOAD_PATHS
from bot.web.console.pages import ConsoleRoute, PageNumber, paged, render, render_with_navigation
from knowledge_base.faq.entries import Entry

router = APIRouter(prefix="/faq", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("")
def faq_page(request: Request, app: App, staff: Staff, q: Words = "", page: PageNumber = 1) -> Response:
    found = app.faq.store.find(q)

    def rows(limit: int, offset: int) -> list[tuple[int, Entry, str]]:
        return [(id, entry, as_quote(as_reply(entry.answer))) for id, entry in found[offset : offset + limit]]

    values = {"entries": paged(rows, page), "count": len(found), "q": q}
    if "hx-request" in request.headers:
        return render("_faq.html", **values)
    largest_megabytes = UPLOAD_PATHS["/api/v1/faqs/import"] // MEGABYTE
    return render_with_navigation("faq.html", app, staff, largest_megabytes=largest_megabytes, **values)


@router.get("/new")
def new_entry_page(app: App, staff: Staff, question: Words = "") -> Response:
    return render_with_navigation("faq_entry.html", app, staff, id=None, entry=Entry((question,), ""))


@router.get("/{entry_id}")
def entry_page(entry_id: int, app: App, staff: Staff) -> Response:
    return render_with_navigation("faq_entry.html", app, staff, id=entry_id, entry=app.faq.store.get(entry_id))
