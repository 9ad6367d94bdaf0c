"""Staff: the catalogue, its columns and its feeds."""

from typing import Annotated

from fastapi import APIRouter, Query, UploadFile
from pydantic import BaseModel, Field

from bot.web.access import STAFF_ONLY, App, Id, StaffUpload
from bot.web.api.fields import PageSize, Position, RowNumber
from knowledge_base.catalogue.feeds import Feed
from knowledge_base.catalogue.store import LARGEST_FILE, Column, Report, Stored

Search = Annotated[str, Query(max_length=200, pattern=r"^[^\x00]*$")]
router = APIRouter(prefix="/products", tags=["products"], dependencies=[STAFF_ONLY], route_class=StaffUpload)


class CatalogueSettings(BaseModel):
    currency: str = Field(pattern=r"^([A-Za-z]{3})?$", description="A code such as GBP, for prices that name none.")


class Visibility(BaseModel):
    name: str = Field(pattern=r"^[^\x00]+$")
    is_public: bool


class NewFeed(BaseModel):
    url: str
    hours: float = Field(24, ge=0.25, le=24 * 31, description="How often it is read.")
    retire: bool = Field(False, description="Remove the products that this feed no longer lists.")


@router.post("/import")
def import_products(file: UploadFile, app: App, preview: bool = False, retire: bool = False) -> Report:
    """Adds or updates products, all or none. `preview` changes nothing; `retire` removes those not in the file."""
    content = file.file.read(LARGEST_FILE + 1)
    return app.products.import_file(file.filename or "", content, retire=retire, preview=preview)


@router.get("")
def list_products(app: App, limit: PageSize = 100, offset: Position = 0, search: Search = "") -> list[Stored]:
    """With internal columns and unpublished products. A product gets a new id whenever it changes."""
    return app.products.catalogue.page(limit, offset, search)


@router.get("/columns")
def list_columns(app: App) -> list[Column]:
    return app.products.catalogue.columns()


@router.put("/columns", status_code=204)
def set_column(body: Visibility, app: App) -> None:
    """Later imports keep this choice."""
    app.products.catalogue.set_public(body.name, body.is_public)
    app.products.refresh()


@router.get("/settings")
def get_settings(app: App) -> CatalogueSettings:
    return CatalogueSettings(currency=app.products.catalogue.state()[1])


@router.put("/settings", status_code=204)
def set_settings(body: CatalogueSettings, app: App) -> None:
    app.products.catalogue.set_currency(body.currency.upper())
    app.products.refresh()


@router.get("/feeds")
def list_feeds(app: App) -> list[Feed]:
    return app.products.feeds.all()


@router.post("/feeds", status_code=202)
def add_feed(body: NewFeed, app: App) -> Feed:
    feed = app.products.feeds.add(body.url, body.hours, body.retire)
    app.background.feeds.put(feed.id)
    return feed


@router.post("/feeds/{feed_id}/refresh", status_code=204)
def refresh_feed(feed_id: Id, app: App) -> None:
    """Queues it to be read now."""
    app.products.feeds.hurry(feed_id)
    app.background.feeds.put(feed_id)


@router.delete("/feeds/{feed_id}", status_code=204)
def remove_feed(feed_id: Id, app: App) -> None:
    """Its products stay."""
    app.products.feeds.remove(feed_id)


@router.get("/{product_id}")
def get_product(product_id: RowNumber, app: App) -> Stored:
    return app.products.catalogue.get(product_id)


@router.delete("/{product_id}", status_code=204)
def delete_product(product_id: RowNumber, app: App) -> None:
    app.products.catalogue.delete(product_id)
