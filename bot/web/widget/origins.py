"""Which sites' pages may call us from a browser."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import AfterValidator, BaseModel, Field, HttpUrl, ValidationError

from bot.errors import Forbidden
from bot.preferences import Preferences


def origin_of(address: str) -> str:
    """As a browser writes it: in lower case and punycode, with no path and no default port."""
    try:
        url = HttpUrl(address if "://" in address else f"https://{address}")
    except ValidationError:
        url = None
    if url is None or "*" in str(url.host).removeprefix("*.") or url.username:
        raise ValueError(f"'{address}' is not a site's address. Write it like https://shop.example.com")
    port = "" if (url.scheme, url.port) in (("http", 80), ("https", 443)) else f":{url.port}"
    return f"{url.scheme}://{url.host}{port}"


def _tidied(addresses: list[str]) -> list[str]:
    return list(dict.fromkeys(origin_of(each.strip()) for each in addresses if each.strip()))


class Origins(BaseModel):
    origins: Annotated[list[Annotated[str, Field(max_length=300)]], Field(max_length=100), AfterValidator(_tidied)] = []
    """None means any site. `https://*.example.com` means that domain's subdomains."""

    def allow(self, origin: str) -> bool:
        patterns = (each.partition("*") for each in self.origins)
        return not self.origins or any(
            origin.startswith(start) and origin.endswith(end) if star else origin == start
            for start, star, end in patterns
        )


def allowed_origins(preferences: Preferences) -> Origins:
    return preferences.get("origins", Origins)


async def _check(request: Request) -> None:
    """Programs send no Origin, and are not what the list is for. Our own pages are always allowed."""
    origin, services = request.headers.get("origin"), request.app.state.services
    if origin is None or request.headers.get("sec-fetch-site") == "same-origin":
        return
    if any(f"{own}/".startswith(f"{origin}/") for own in (request.base_url, services.settings.public_url)):
        return
    if not (await run_in_threadpool(allowed_origins, services.preferences)).allow(origin):
        raise Forbidden(f"This chat is not set up for {origin}. An admin can allow it at /console/appearance.")


# The refusal passes through the CORS middleware, so the widget can read it and say why.
ALLOWED_ORIGIN = Depends(_check)
