"""The catalogue's pages."""

from typing import Any

from fastapi import APIRouter, Response

from bot.services import Services
from bot.web.access import STAFF_ONLY, App, Staff
from bot.web.api.fields import RowNumber
from bot.web.api.products import Search
from bot.web.console.pages import ConsoleRoute, PageNumber, paged, render, render_with_navigation
from knowledge_base.catalogue.products import column_key
from knowledge_base.catalogue.sheets import SUFFIXES
from knowledge_base.catalogue.store import LARGEST_FILE

router = APIRouter(prefix="/products", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("")
def products_page(app: App, staff: Staff, page: PageNumber = 1, search: Search = "") -> Response:
    limits = {"suffixes": SUFFIXES, "largest_megabytes": LARGEST_FILE >> 20}
    return render_with_navigation("products.html", app, staff, **limits, **_listing(app, page, search))


@router.get("/table")
def product_table(app: App, page: PageNumber = 1, search: Search = "") -> Response:
    return render("_products.html", **_listing(app, page, search))


@router.get("/columns")
def columns_page(app: App, staff: Staff) -> Response:
    catalogue = app.products.catalogue
    values = {"columns": catalogue.columns(), "currency": catalogue.state()[1]}
    return render_with_navigation("product_columns.html", app, staff, **values)


@router.get("/feeds")
def feeds_page(app: App, staff: Staff) -> Response:
    return render_with_navigation("product_feeds.html", app, staff, feeds=app.products.feeds.all())


@router.get("/feeds/table")
def feed_table(app: App) -> Response:
    return render("_product_feeds.html", feeds=app.products.feeds.all())


@router.get("/{product_id}")
def product_page(product_id: RowNumber, app: App, staff: Staff) -> Response:
    catalogue = app.products.catalogue
    product = catalogue.get(product_id).product
    public = {column_key(each.name) for each in catalogue.columns() if each.is_public}
    internal = {name for variant in product.variants for name in variant.attributes if column_key(name) not in public}
    values = {"product": product, "internal": internal, "currency": catalogue.state()[1]}
    return render_with_navigation("product.html", app, staff, **values)


def _listing(app: Services, page: int, search: str) -> dict[str, Any]:
    catalogue = app.products.catalogue
    products = paged(lambda limit, offset: catalogue.page(limit, offset, search), page)
    return {"products": products, "search": search, "count": catalogue.count(), "currency": catalogue.state()[1]}
