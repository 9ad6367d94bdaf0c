"""The pages for accounts, API keys and the audit log."""

from functools import partial

from fastapi import APIRouter, Response

from bot.web.access import STAFF_ONLY, App, Staff
from bot.web.api.staff import Actor
from bot.web.console.pages import ConsoleRoute, PageNumber, paged, render_with_navigation

router = APIRouter(prefix="/staff", route_class=ConsoleRoute, dependencies=[STAFF_ONLY])


@router.get("")
def people_page(app: App, staff: Staff) -> Response:
    accounts, invitations = app.accounts.all(), app.accounts.open_invitations()
    return render_with_navigation("staff.html", app, staff, accounts=accounts, invitations=invitations)


@router.get("/keys")
def keys_page(app: App, staff: Staff) -> Response:
    return render_with_navigation("staff_keys.html", app, staff, keys=app.accounts.keys.all())


@router.get("/audit")
def audit_page(app: App, staff: Staff, actor: Actor = "", page: PageNumber = 1) -> Response:
    changes = paged(partial(app.accounts.audit.page, actor=actor), page)
    return render_with_navigation("staff_audit.html", app, staff, changes=changes, actor=actor)
