"""Admins: the widget's look and words, the sites that may show it, and the secret that identifies customers."""

from fastapi import APIRouter
from pydantic import BaseModel

from bot.identity import Identities
from bot.web.access import STAFF_ONLY, App
from bot.web.widget.appearance import Appearance, current_appearance
from bot.web.widget.origins import Origins, allowed_origins

router = APIRouter(prefix="/widget", tags=["widget"], dependencies=[STAFF_ONLY])


class Secret(BaseModel):
    secret: str


@router.get("/appearance")
def get_appearance(app: App) -> Appearance:
    return current_appearance(app.preferences)


@router.put("/appearance")
def set_appearance(body: Appearance, app: App) -> Appearance:
    app.preferences.set("appearance", body)
    return body


@router.get("/origins")
def get_origins(app: App) -> Origins:
    return allowed_origins(app.preferences)


@router.put("/origins")
def set_origins(body: Origins, app: App) -> Origins:
    app.preferences.set("origins", body)
    return body


@router.post("/identity-secret", status_code=201)
def make_identity_secret(app: App) -> Secret:
    """It is never shown again. User tokens signed with the earlier secret stop working."""
    return Secret(secret=Identities(app.preferences).new_secret())
