"""The one-time links for setup and invitations, signing in and signing out."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from bot.accounts import SHORTEST_PASSWORD, SIGN_IN_SECONDS
from bot.errors import NotSignedIn, Refused, TooManyRequests
from bot.web import known_browsers, rate_limits
from bot.web.access import SIGN_IN_COOKIE, App, public_url
from bot.web.console.pages import SIGN_IN, ConsoleRoute, redirect, render
from bot.web.errors import status_of

Field = Annotated[str, Form()]
router = APIRouter(route_class=ConsoleRoute)


@router.get("/setup")
def setup_form(app: App, token: str = "") -> Response:
    try:
        app.accounts.check_setup_token(token)
    except NotSignedIn as error:
        return _dead_link(error)
    return render("setup.html", token=token, shortest=SHORTEST_PASSWORD)


@router.post("/setup")
def set_up(request: Request, app: App, token: Field = "", email: Field = "", password: Field = "") -> Response:
    try:
        rate_limits.count(request, rate_limits.SIGN_INS)
        return _signed_in(request, app, app.accounts.create_admin(token, email, password), "create the first admin")
    except NotSignedIn as error:
        return _dead_link(error)
    except (Refused, TooManyRequests) as error:
        status = status_of(error)
        return render("setup.html", status, token=token, shortest=SHORTEST_PASSWORD, email=email, problem=error)


@router.get("/join")
def join_form(app: App, token: str = "") -> Response:
    return _invitation_page(app, token, 200)


@router.post("/join")
def join(request: Request, app: App, token: Field = "", password: Field = "") -> Response:
    try:
        rate_limits.count(request, rate_limits.SIGN_INS)
        return _signed_in(request, app, app.accounts.join(token, password), "accept invitation")
    except (NotSignedIn, Refused, TooManyRequests) as error:
        return _invitation_page(app, token, status_of(error), problem=error)


@router.get("/sign-in")
def sign_in_form(app: App) -> Response:
    return render("sign_in.html", has_admin=app.accounts.any_exist())


@router.post("/sign-in")
def sign_in(request: Request, app: App, email: Field = "", password: Field = "") -> Response:
    try:
        rate_limits.count(request, rate_limits.SIGN_INS, known_browsers.known_mark(request, app.preferences, email))
        return _signed_in(request, app, app.accounts.sign_in(email, password), "sign in")
    except (NotSignedIn, TooManyRequests) as error:
        has_admin = app.accounts.any_exist()
        return render("sign_in.html", status_of(error), has_admin=has_admin, email=email, problem=error)


@router.post("/sign-out")
def sign_out(request: Request, app: App) -> Response:
    app.accounts.sign_out(request.cookies.get(SIGN_IN_COOKIE, ""))
    response = redirect(SIGN_IN)
    response.delete_cookie(SIGN_IN_COOKIE)
    return response


def _invitation_page(app: App, token: str, status: int, **values: object) -> Response:
    try:
        invitation = app.accounts.invitation(token)
    except NotSignedIn as error:
        return _dead_link(error)
    return render("join.html", status, token=token, invitation=invitation, shortest=SHORTEST_PASSWORD, **values)


def _dead_link(error: NotSignedIn) -> Response:
    return render("problem.html", status_of(error), heading="This link does not work", problem=error)


def _signed_in(request: Request, app: App, token: str, action: str) -> Response:
    response = redirect("/console")
    secure = public_url(request).startswith("https:")
    response.set_cookie(SIGN_IN_COOKIE, token, SIGN_IN_SECONDS, secure=secure, httponly=True, samesite="lax")
    if account := app.accounts.signed_in_as(token):
        app.accounts.audit.record(account.email, action)
        mark = known_browsers.mark_for(app.preferences, account.email)
        response.set_cookie(
            known_browsers.COOKIE, mark, known_browsers.SECONDS, path=SIGN_IN, secure=secure, httponly=True
        )
    return response
