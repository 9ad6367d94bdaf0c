"""Finding a customer to export or erase, and the retention setting."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from bot.privacy.finding import conversations_of
from bot.privacy.retention import Retention
from bot.services import Services
from bot.web.access import STAFF_ONLY, App, Staff
from bot.web.console.pages import PAGE_SIZE, ConsoleRoute, render_with_navigation

router = APIRouter(prefix="/privacy", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("")
def privacy_page(app: App, staff: Staff, conversation: Annotated[str, Query(pattern=r"^\w{0,32}$")] = "") -> Response:
    return _page(app, staff, conversation)


@router.post("")
def find_customer(app: App, staff: Staff, customer: Annotated[str, Form(max_length=300)] = "") -> Response:
    """A POST keeps the customer out of the browser's history and a proxy's log."""
    return _page(app, staff, customer.replace("\0", "").strip())


def _page(app: Services, staff: str, customer: str) -> Response:
    theirs = conversations_of(app.engine, customer) if customer else []
    mentions = app.inbox.search(customer, PAGE_SIZE) if customer else []
    return render_with_navigation(
        "privacy.html",
        app,
        staff,
        customer=customer,
        count=len(theirs),
        theirs=[app.inbox.get(each) for each in theirs[-PAGE_SIZE:]],
        mentions=[each for each in mentions if each.id not in theirs],
        retention=app.preferences.get("retention", Retention),
    )
