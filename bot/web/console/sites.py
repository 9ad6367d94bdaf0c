"""The pages for all sites, and for one."""

from functools import partial

from fastapi import APIRouter, Response

from bot.web.access import STAFF_ONLY, App, Id, Staff
from bot.web.console.pages import ConsoleRoute, PageNumber, paged, render, render_with_navigation

router = APIRouter(prefix="/sites", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("")
def sites_page(app: App, staff: Staff, page: PageNumber = 1) -> Response:
    return render_with_navigation("sites.html", app, staff, sites=paged(app.sites.page, page))


@router.get("/table")
def site_table(app: App, page: PageNumber = 1) -> Response:
    return render("_sites.html", sites=paged(app.sites.page, page))


@router.get("/{site_id}")
def site_page(site_id: Id, app: App, staff: Staff, page: PageNumber = 1) -> Response:
    return render_with_navigation("site.html", app, staff, **_details(app, site_id, page))


@router.get("/{site_id}/details")
def site_details(site_id: Id, app: App, page: PageNumber = 1) -> Response:
    return render("_site.html", **_details(app, site_id, page))


def _details(app: App, site_id: str, page: int) -> dict[str, object]:
    return {"site": app.sites.get(site_id), "pages": paged(partial(app.sites.pages_of, site_id), page)}
