"""Anyone: search the public knowledge, as from a help centre's search box."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from bot.answering.articles import Article
from bot.decision import Caller
from bot.web import rate_limits
from bot.web.access import App, Bearer, has_admin_token
from bot.web.admission import ADMITTED
from bot.web.api.fields import SearchText

router = APIRouter(tags=["search"])


class Found(BaseModel):
    articles: list[Article]


@router.get("/search", dependencies=[ADMITTED])
def search(q: SearchText, request: Request, app: App, bearer: Bearer) -> Found:
    """The best articles first. The answer is marked where the bot would have given it."""
    if not has_admin_token(app, bearer):
        rate_limits.count(request, rate_limits.SEARCHES)
    return Found(articles=app.knowledge.articles(app.router.hear(q, [], {}, Caller())))
