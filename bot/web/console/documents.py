"""The pages for all documents, and for one."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from bot.web.access import STAFF_ONLY, App, Id, Staff, public_url
from bot.web.api.documents import NameSearch
from bot.web.console.pages import ConsoleRoute, Listing, PageNumber, paged, render, render_with_navigation
from knowledge_base.contents import contents_of
from knowledge_base.documents.formats import READERS
from knowledge_base.labels import LONGEST_PRODUCT
from knowledge_base.library import LARGEST_FILE, Document

MOST_SUGGESTIONS = 20
router = APIRouter(prefix="/documents", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("")
def documents_page(request: Request, app: App, staff: Staff, page: PageNumber = 1, q: NameSearch = "") -> Response:
    return render_with_navigation(
        "documents.html",
        app,
        staff,
        documents=_listing(app, page, q),
        q=q.strip(),
        has_sites=bool(app.sites.page(1)),
        suffixes=list(READERS),
        largest_megabytes=LARGEST_FILE >> 20,
        public_url=public_url(request),
    )


@router.get("/table")
def document_table(app: App, page: PageNumber = 1, q: NameSearch = "") -> Response:
    return render("_documents.html", documents=_listing(app, page, q), q=q.strip())


@router.get("/products")
def product_suggestions(app: App, product: Annotated[str, Query(max_length=LONGEST_PRODUCT)] = "") -> Response:
    names = app.products.named_in(product) if product.strip() else []
    return render("_product_names.html", names=names[:MOST_SUGGESTIONS])


@router.get("/{document_id}")
def document_page(document_id: Id, app: App, staff: Staff, page: PageNumber = 1) -> Response:
    return render_with_navigation("document.html", app, staff, **_details(app, document_id, page))


@router.get("/{document_id}/details")
def document_details(document_id: Id, app: App, page: PageNumber = 1) -> Response:
    return render("_document.html", **_details(app, document_id, page))


def _listing(app: App, page: int, named: str) -> Listing[Document]:
    """A site's pages would swamp the files, so only a search shows them."""
    return paged(partial(app.library.page, named=named, with_pages=bool(named.strip())), page)


def _details(app: App, document_id: str, page: int) -> dict[str, object]:
    document = app.library.get(document_id)
    return {
        "document": document,
        "product_is_unknown": document.product and document.product not in app.products.named_in(document.product),
        "versions": app.library.versions_of(document_id),
        "sections": paged(partial(contents_of, app.engine, document_id), page),
    }
