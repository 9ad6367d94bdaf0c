"""What every page shares: templates, protective headers, paging, and errors shown as pages."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.errors import DESKHAND_ERRORS, NotSignedIn
from bot.services import Services
from bot.web.access import same_origin
from bot.web.console.formatting import FILTERS
from bot.web.errors import headers_of, status_of

SIGN_IN = "/console/sign-in"
PAGE_SIZE = 50
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    # Under "no-referrer" a browser posts our own forms with "Origin: null", which same_origin refuses.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
TEMPLATES = Environment(
    loader=PackageLoader("bot.web.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(FILTERS)

PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
Row = TypeVar("Row")


@dataclass(frozen=True)
class Listing(Generic[Row]):
    rows: list[Row]
    page: int
    has_more: bool


def paged(fetch: Callable[[int, int], list[Row]], page: int) -> Listing[Row]:
    """`fetch` takes a limit and an offset."""
    rows = fetch(PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    return Listing(rows[:PAGE_SIZE], page, len(rows) > PAGE_SIZE)


def render(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(TEMPLATES.get_template(template).render(values), status, headers_of(values.get("problem")))


def render_with_navigation(template: str, app: Services, staff: str, /, **values: Any) -> HTMLResponse:
    return render(template, staff=staff, waiting=app.inbox.needing_a_person(), **values)


def redirect(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


class ConsoleRoute(APIRoute):
    """Checks the origin of every change, and answers a browser with a page where the API would send JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            try:
                same_origin(request)
                response = await handle(request)
            except NotSignedIn:
                response = _to_sign_in(request)
            except DESKHAND_ERRORS as error:
                response = render("problem.html", status_of(error), problem=error)
            except RequestValidationError:
                response = render("problem.html", 404, problem="There is no such page. Check the address.")
            for name, value in HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return guarded


def _to_sign_in(request: Request) -> Response:
    # htmx would follow a plain redirect, and put the sign-in page inside the part that it was refreshing.
    if "hx-request" in request.headers:
        return Response(status_code=401, headers={"HX-Redirect": SIGN_IN})
    return redirect(SIGN_IN)
