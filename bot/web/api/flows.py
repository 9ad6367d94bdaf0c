"""Staff: write flows, and store the connections that their HTTP steps use."""

from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import BaseModel, Field

from bot.errors import Refused
from bot.flows import ready
from bot.services import Services
from bot.web.access import STAFF_ONLY, App
from dialogues.flows.reading import LONGEST_SOURCE
from dialogues.flows.store import Version
from knowledge_base.errors import NotFound
from knowledge_base.fetching import Fetcher, web_address

Name = Annotated[str, Path(pattern=r"^[\w-]{1,100}$")]
router = APIRouter(tags=["flows"], dependencies=[STAFF_ONLY])


class Source(BaseModel):
    source: str = Field(max_length=LONGEST_SOURCE, description="The flow's YAML.")


class Connection(BaseModel):
    address: str
    key: str = Field("", max_length=4_000, pattern=r"^[ -~]*$", description="Never shown again.")


@router.get("/flows")
def list_flows(app: App) -> dict[str, str]:
    """Each flow's title, by name."""
    return {name: each.flow.title for name, each in app.flows.store.live().flows.items()}


@router.get("/flows/{name}")
def get_flow(name: Name, app: App) -> Source:
    return Source(source=live_flow(app, name).source)


@router.put("/flows/{name}", status_code=204)
def save_flow(name: Name, body: Source, app: App) -> None:
    """Applies at once. A broken flow is refused with its line and cause, and the earlier one stays live."""
    app.flows.store.save({name: body.source})
    app.flows.warm_in_background()


@router.delete("/flows/{name}", status_code=204)
def delete_flow(name: Name, app: App) -> None:
    """Conversations that are in it leave it."""
    live_flow(app, name)
    app.flows.store.delete(name)


@router.post("/flows/ready/{platform}", status_code=204)
def connect_shop(platform: ready.Platform, body: Connection, app: App) -> None:
    """Stores the connection, and replaces the flow `order_status` with one that looks orders up there."""
    if not body.key.strip() or (platform == "woocommerce" and ":" not in body.key):
        raise Refused("Give Shopify's client ID and secret as ID:SECRET, or WooCommerce's as ck_…:cs_….")
    if platform == "shopify":  # People paste the address of a page in its admin.
        body.address = str(web_address(body.address).copy_with(raw_path=b"/"))
    save_connection(platform, body, app)
    save_flow(ready.ORDER_STATUS, Source(source=ready.order_status(platform)), app)


@router.get("/connections")
def list_connections(app: App) -> dict[str, str]:
    """Each connection's address, by name."""
    return app.flows.connections.addresses()


@router.put("/connections/{name}", status_code=204)
def save_connection(name: Name, body: Connection, app: App) -> None:
    address = web_address(body.address)
    if address.userinfo or address.query or address.fragment:
        raise Refused("Give the address without a password, a ? or a #. It is shown to staff; the key is not.")
    if not app.settings.allow_private_addresses:
        if address.scheme != "https":
            raise Refused("Give an address that starts with https://, so that the key and orders travel encrypted.")
        Fetcher(allow_private=False).addresses_of(address.host)
    app.flows.connections.save(name, str(address), body.key.strip())


@router.delete("/connections/{name}", status_code=204)
def delete_connection(name: Name, app: App) -> None:
    app.flows.connections.delete(name)


def live_flow(app: Services, name: str) -> Version:
    if version := app.flows.store.live().flows.get(name):
        return version
    raise NotFound("No flow has that name.")
