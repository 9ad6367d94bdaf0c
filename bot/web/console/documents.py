"""The documents page."""

from fastapi import APIRouter, Request, Response

from bot.web.access import STAFF_ONLY, App, Staff, public_url
from bot.web.console.pages import ConsoleRoute, PageNumber, paged, render, render_with_navigation
from knowledge_base.documents.formats import READERS
from knowledge_base.library import LARGEST_FILE

router = APIRouter(prefix="/documents", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("")
def documents_page(request: Request, app: App, staff: Staff, page: PageNumber = 1) -> Response:
    return render_with_navigation(
        "documents.html",
        app,
        staff,
        documents=paged(app.library.page, page),
        suffixes=list(READERS),
        largest_megabytes=LARGEST_FILE >> 20,
        public_url=public_url(request),
    )


@router.get("/table")
def document_table(app: App, page: PageNumber = 1) -> Response:
    return render("_documents.html", documents=paged(app.library.page, page))
