"""The pages on which staff improve the bot: learning, the playground, test cases, intents and phrases."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response

from bot.generator import LEAST_CONFIDENCE
from bot.intents.classifier import BUILT_IN
from bot.learning.cases import EXPECTATIONS
from bot.learning.masking import MASK
from bot.learning.teaching import Draft
from bot.learning.voice import LONGEST_PHRASE
from bot.phrases import PHRASES
from bot.services import Services
from bot.web.access import ANY_STAFF, Agent, App, Id, Staff
from bot.web.api.fields import LONGEST_MESSAGE, Number
from bot.web.api.playground import Attempt, try_message
from bot.web.console.pages import ConsoleRoute, PageNumber, paged, render, render_with_navigation
from knowledge_base.errors import NotFound

Tab = Literal["open", "wrong", "blocked", "dismissed"]
Text = Annotated[str, Query(max_length=LONGEST_MESSAGE)]
router = APIRouter(route_class=ConsoleRoute, dependencies=[ANY_STAFF])


@router.get("/learning")
def learning_page(request: Request, app: App, staff: Agent, tab: Tab = "open", page: PageNumber = 1) -> Response:
    def rows(limit: int, offset: int) -> list[Any]:
        if tab == "wrong":
            return app.learning.cases.marked(limit, offset)
        if tab == "blocked":
            return app.search.blocks.all()[offset : offset + limit]
        return app.learning.groups.page(limit, offset, dismissed=tab == "dismissed")

    if "hx-request" in request.headers:
        return render("_learning.html", staff=staff, tab=tab, listing=paged(rows, page))
    return render_with_navigation("learning.html", app, staff, tab=tab, listing=paged(rows, page))


@router.get("/learning/groups/{group_id}")
def group_page(group_id: Number, app: App, staff: Agent) -> Response:
    group, drafts = app.learning.groups.get(group_id), app.learning.teacher.drafts(group_id)
    values = _for_publishing(app, drafts[0]) | {
        "group": group,
        "drafts": drafts,
        "intents": list(app.intents.lessons()),
    }
    return render_with_navigation("learning_group.html", app, staff, **values)


@router.get("/learning/replies/{conversation_id}/{seq}")
def reply_page(conversation_id: Id, seq: Number, app: App, staff: Agent) -> Response:
    said = app.learning.teacher.said(conversation_id, seq)
    titles = [source.title for source in said.reply.sources if (said.reply.route, source.document) == ("faq", "FAQ")]
    values = _for_publishing(app, Draft(said.question, ""), *titles) | {
        "said": said,
        "conversation_id": conversation_id,
        "path": f"/conversations/{conversation_id}/messages/{seq}",
        "case": app.learning.cases.of_reply(conversation_id, seq),
        "sources": [(source, app.search.blocks.of(source.title, source.quote)) for source in said.reply.sources],
    }
    return render_with_navigation("learning_reply.html", app, staff, **values)


@router.get("/playground")
def playground_page(app: App, staff: Agent, question: Text = "") -> Response:
    return render_with_navigation("playground.html", app, staff, question=question)


@router.post("/playground")
def draw_turn(body: Attempt, app: App) -> Response:
    return render("_playground_turn.html", text=body.text, turn=try_message(body, app))


@router.get("/tests")
def cases_page(request: Request, app: App, staff: Staff, page: PageNumber = 1) -> Response:
    values = {"cases": paged(app.learning.cases.page, page), "tally": app.learning.cases.tally()}
    if "hx-request" in request.headers:
        return render("_cases.html", **values)
    return render_with_navigation("cases.html", app, staff, expectations=EXPECTATIONS, **values)


@router.get("/intents")
def intents_page(request: Request, app: App, staff: Staff) -> Response:
    lessons = sorted(app.intents.lessons().items(), key=lambda each: (each[0].startswith(BUILT_IN), each[0].casefold()))
    if "hx-request" in request.headers:
        return render("_intents.html", lessons=lessons, built_in=BUILT_IN)
    return render_with_navigation("intents.html", app, staff, lessons=lessons, built_in=BUILT_IN)


@router.get("/intents/edit")
def intent_page(app: App, staff: Staff, name: Text = "") -> Response:
    lessons = app.intents.lessons()
    if name and name not in lessons:
        raise NotFound("There is no such intent. It may have been deleted.")
    values = {"name": name, "lesson": lessons.get(name), "names": list(lessons), "built_in": BUILT_IN}
    return render_with_navigation("intent.html", app, staff, **values)


@router.get("/phrases")
def phrases_page(app: App, staff: Staff) -> Response:
    values = {"phrases": PHRASES, "longest": LONGEST_PHRASE, "levels": LEAST_CONFIDENCE, "usual": app.settings.boldness}
    return render_with_navigation("phrases.html", app, staff, manner=app.voice.current(), **values)


def _for_publishing(app: Services, draft: Draft, *titles: str) -> dict[str, Any]:
    """With the FAQ entry that answers the question now, if there is one."""
    index = app.faq.store.current()
    rival = next(filter(None, map(index.worded, (draft.question, *titles))), None)
    return {"draft": draft, "rival": rival, "mask": MASK.pattern}
