"""Staff: help-centre sites."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, Field

from bot.web.access import STAFF_ONLY, App, Id
from bot.web.api.documents import Product
from bot.web.api.fields import PageSize, Position
from knowledge_base.library import Audience
from knowledge_base.sites import Page, Site
from knowledge_base.sites.scope import checked_patterns

Patterns = Annotated[list[str], AfterValidator(checked_patterns)]
router = APIRouter(prefix="/sites", tags=["sites"], dependencies=[STAFF_ONLY])


class SiteChange(BaseModel, extra="forbid"):
    """What is left out stays as it is."""

    include: Patterns = []
    exclude: Patterns = []
    audience: Audience = "public"
    product: Product = None
    refresh_hours: int = Field(24, ge=0, le=24 * 365, description="0 for never.")


class NewSite(SiteChange):
    url: str = Field(description="Where the site begins, or its sitemap.")


@router.post("", status_code=202)
def add_site(body: NewSite, app: App) -> Site:
    """Queues a crawl. An address that is a site already gets these settings, and is read again."""
    return _crawling(app, app.sites.add(**body.model_dump(exclude_unset=True)))


@router.get("")
def list_sites(app: App, limit: PageSize = 100, offset: Position = 0) -> list[Site]:
    return app.sites.page(limit, offset)


@router.get("/{site_id}")
def get_site(site_id: Id, app: App) -> Site:
    return app.sites.get(site_id)


@router.patch("/{site_id}")
def change_site(site_id: Id, body: SiteChange, app: App) -> Site:
    return _crawling(app, app.sites.change(site_id, **body.model_dump(exclude_unset=True)))


@router.delete("/{site_id}", status_code=204)
def delete_site(site_id: Id, app: App) -> None:
    """Deletes its pages too. From now on nothing of them is said."""
    app.sites.delete(site_id)


@router.post("/{site_id}/refresh", status_code=202)
def refresh_site(site_id: Id, app: App, bring_back: bool = False) -> Site:
    """Crawls it now. A page that was deleted as a document stays out, unless `bring_back` is set."""
    return _crawling(app, app.sites.request_refresh(site_id, bring_back))


@router.get("/{site_id}/pages")
def list_pages(site_id: Id, app: App, limit: PageSize = 100, offset: Position = 0) -> list[Page]:
    """Every address of the latest crawl, and what became of it. Problems come first."""
    return app.sites.pages_of(site_id, limit, offset)


def _crawling(app: App, site: Site) -> Site:
    if site.status == "queued":
        app.background.crawling.put(site.id)
    return site
