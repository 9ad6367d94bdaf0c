"""A browser that has signed in before has sign-in attempts of its own, which no stranger can use up."""

import hmac
import secrets

from fastapi import Request
from pydantic import BaseModel

from bot.preferences import Preferences

COOKIE, SECONDS = "deskhand_browser", 365 * 24 * 3600


class _Signing(BaseModel):
    secret: str = ""


def mark_for(preferences: Preferences, email: str) -> str:
    """The cookie's value. It opens nothing."""
    if not (signing := preferences.get("browsers", _Signing)).secret:
        preferences.set("browsers", signing := _Signing(secret=secrets.token_hex(32)))
    return hmac.new(signing.secret.encode(), email.strip().lower().encode(errors="replace"), "sha256").hexdigest()


def known_mark(request: Request, preferences: Preferences, email: str) -> str | None:
    """None unless this browser has signed in to that account."""
    mark = request.cookies.get(COOKIE)
    return mark if mark and hmac.compare_digest(mark.encode(), mark_for(preferences, email).encode()) else None
