"""Admins: the bot's own words, and its boldness."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from bot.phrases import PHRASES
from bot.settings import Boldness
from bot.web.access import STAFF_ONLY, App

router = APIRouter(tags=["learning"], dependencies=[STAFF_ONLY])


class Wording(BaseModel, extra="forbid"):
    phrases: dict[str, str] = Field({}, description="By name. One that is left out or empty is as shipped.")
    boldness: Boldness | None = Field(None, description="Null follows DESKHAND_BOLDNESS.")


@router.get("/phrases")
def get_phrases(app: App) -> Wording:
    """Every phrase, as it is said now."""
    manner = app.voice.current()
    return Wording(
        phrases={name: each.text for name, each in PHRASES.items()} | manner.phrases, boldness=manner.boldness
    )


@router.put("/phrases", status_code=204)
def change_phrases(body: Wording, app: App) -> None:
    app.voice.change(body.phrases, body.boldness)
