"""Who is asking, and whether they may."""

import secrets
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Annotated, Any, Self

from fastapi import Depends, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from bot.api_keys import StaffRole
from bot.errors import Forbidden, NotSignedIn
from bot.identity import Identities
from bot.services import Services
from dialogues.errors import UnknownConversation

SIGN_IN_COOKIE = "deskhand_sign_in"
BEARER = HTTPBearer(auto_error=False)
Id = Annotated[str, Path(pattern=r"^[\w-]{1,64}$")]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(BEARER)]


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


App = Annotated[Services, Depends(_services)]


def public_url(request: Request) -> str:
    return (request.app.state.services.settings.public_url or str(request.base_url)).rstrip("/")


def same_origin(request: Request) -> None:
    """Refuses a change that another site's page made a browser ask for."""
    if request.method in ("GET", "HEAD"):
        return
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    own = (None, public_url(request), str(request.base_url).rstrip("/"))
    if site not in ("same-origin", "none") and (site is not None or origin not in own):
        raise Forbidden("This request came from another site. Open the console and try again there.")


class Member(str):
    """The name under which someone's actions are recorded: an e-mail address, a key's name, or "admin token"."""

    is_admin: bool

    def __new__(cls, name: str, role: StaffRole = "agent") -> Self:
        member = super().__new__(cls, name)
        member.is_admin = role == "admin"
        return member


def _holder(app: Services, bearer: HTTPAuthorizationCredentials) -> Member | None:
    token = app.settings.admin_token
    if token and secrets.compare_digest(bearer.credentials.encode(), token.get_secret_value().encode()):
        return Member("admin token", "admin")
    key = app.accounts.keys.find(bearer.credentials)
    return Member(f"key {key.name}", key.role) if key else None


def has_admin_token(app: Services, bearer: HTTPAuthorizationCredentials | None) -> bool:
    """The one from the settings, or an admin's API key."""
    member = _holder(app, bearer) if bearer else None
    return member is not None and member.is_admin


def _agent(request: Request, app: App, bearer: Bearer) -> Member:
    member = None
    if bearer:
        member = _holder(app, bearer)
    elif (cookie := request.cookies.get(SIGN_IN_COOKIE)) and (account := app.accounts.signed_in_as(cookie)):
        same_origin(request)
        member = Member(account.email, account.role)
    if member is None:
        raise NotSignedIn("Sign in at /console, or send an API key as 'Authorization: Bearer KEY'.")
    request.state.staff = member  # For the audit log.
    return member


Agent = Annotated[Member, Depends(_agent)]
"""An agent or an admin."""


async def _admin(member: Agent) -> Member:
    if not member.is_admin:
        raise Forbidden("Only an admin can do this. Ask one to do it, or to change your role.")
    return member


class StaffUpload(APIRoute):
    """FastAPI reads a form before it runs dependencies. This turns a stranger away before the file is taken."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def checked(request: Request) -> Response:
            if request.method == "POST":
                await run_in_threadpool(_agent, request, await _services(request), await BEARER(request))
            return await handler(request)

        return checked


def own_conversation(request: Request, conversation_id: Id, app: App, bearer: Bearer) -> str:
    """The conversation in the path, if the caller is its customer or a member of staff."""
    if bearer and app.conversations.opens(conversation_id, bearer.credentials):
        return conversation_id
    if bearer and Identities(app.preferences).opens(conversation_id, bearer.credentials):
        with suppress(UnknownConversation):  # A pass outlives an erased conversation, but opens nothing.
            return app.conversations.get(conversation_id).id
    try:
        member = _agent(request, app, bearer)
    except NotSignedIn:
        raise NotSignedIn(
            "Send this conversation's token as 'Authorization: Bearer TOKEN', or start a new one."
        ) from None
    if request.method != "GET" and not member.is_admin:
        raise Forbidden("An agent cannot write or rate in the customer's name. Reply from the inbox instead.")
    return app.conversations.get(conversation_id).id


Staff = Annotated[Member, Depends(_admin)]
"""An admin."""
STAFF_ONLY = Depends(_admin)
ANY_STAFF = Depends(_agent)
OwnConversation = Annotated[str, Depends(own_conversation)]
